/* habits NAME: a program with one habit, good or bad, for the report to find. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int rank, ranks;

static void sleep_ms(int ms)
{
    usleep(ms * 1000);
}

/* Rank r sends its right neighbour 3 messages of 100 * (r + 1) bytes. */
static void ring(void)
{
    char out[1000] = {0}, in[1000];
    for (int i = 0; i < 3; i++) {
        MPI_Request request;
        MPI_Isend(out, 100 * (rank + 1), MPI_CHAR, (rank + 1) % ranks, 5, MPI_COMM_WORLD, &request);
        MPI_Recv(in, sizeof in, MPI_CHAR, MPI_ANY_SOURCE, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void late(void)
{
    MPI_Barrier(MPI_COMM_WORLD); /* before the delay */
    sleep_ms(rank == 1 ? 600 : 100);
    MPI_Barrier(MPI_COMM_WORLD); /* after the delay */
}

static void polling(void)
{
    if (rank == 0) {
        sleep_ms(500);
        MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
        return;
    }
    MPI_Request request;
    MPI_Irecv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    for (int done = 0; !done;)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

static void spin(void)
{
    struct timespec used;
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    while (used.tv_sec == 0 && used.tv_nsec < 400000000);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Rank 0 waits for rank 1, which makes the file "stuck" and goes on once there is a file "go". */
static void stuck(void)
{
    if (rank == 0) {
        MPI_Recv(NULL, 0, MPI_INT, 1, 42, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* never returns */
        return;
    }
    fclose(fopen("stuck", "w"));
    while (access("go", F_OK) != 0) {
        if (access("die", F_OK) == 0)
            raise(SIGKILL);
        sleep_ms(10);
    }
    MPI_Send(NULL, 0, MPI_INT, 0, 42, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } habits[] = {
        {"ring", ring}, {"late", late}, {"spin", spin}, {"stuck", stuck}, {"polling", polling}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (size_t i = 0; i < sizeof habits / sizeof *habits; i++)
        if (strcmp(argv[1], habits[i].name) == 0)
            habits[i].run();
    MPI_Finalize();
    return 0;
}
