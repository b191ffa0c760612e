/* hangs CASE: a program that never ends, in one of the ways that `mpitally status` tells apart. */
#include <mpi.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, size, value, other;

static void receive(int source, int tag)
{
    MPI_Recv(&value, 1, MPI_INT, source, tag, WORLD, MPI_STATUS_IGNORE); /* the receive */
}

static void compute(void)
{
    for (;;)
        pause();
}

static void ring(void)
{
    receive((rank + 1) % size, 7);
}

static void straggler(void)
{
    if (rank == 1)
        compute();
    MPI_Allreduce(&value, &other, 1, MPI_INT, MPI_SUM, WORLD); /* the allreduce */
}

static void different(void)
{
    if (rank == 0)
        MPI_Barrier(WORLD);
    else
        MPI_Allreduce(&value, &other, 1, MPI_INT, MPI_SUM, WORLD);
    compute();
}

static void crossed(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_set_name(copy, "grid\n\033[2J");
    MPI_Barrier(rank == 0 ? WORLD : copy);
}

/* Rank 0 waits for ranks 1 and 2, which both compute; only rank 1 has sent its message. */
static void requests(void)
{
    MPI_Request pair[2];
    MPI_Status statuses[2];
    if (rank == 1)
        MPI_Send(&value, 1, MPI_INT, 0, 11, WORLD);
    if (rank > 0)
        compute();
    MPI_Irecv(&value, 1, MPI_INT, 1, 11, WORLD, &pair[0]); /* the first irecv */
    MPI_Irecv(&other, 1, MPI_INT, 2, 12, WORLD, &pair[1]); /* the second irecv */
    MPI_Waitall(2, pair, statuses);
}

static void polling(void)
{
    MPI_Request request;
    if (rank == 1)
        receive(0, 4);
    MPI_Irecv(&value, 1, MPI_INT, 1, 3, WORLD, &request); /* the polled irecv */
    for (int done = 0; !done; usleep(1000))
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

static void wrong_tag(void)
{
    if (rank == 0)
        receive(1, 5);
    MPI_Send(&value, 1, MPI_INT, 0, 6, WORLD);
}

static void killed(void)
{
    if (rank == 1)
        raise(SIGKILL);
    receive(1, 0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*hang)(void);
    } cases[] = {{"ring", ring},           {"straggler", straggler}, {"different", different},
                 {"crossed", crossed},     {"requests", requests},   {"polling", polling},
                 {"wrong_tag", wrong_tag}, {"killed", killed}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    MPI_Barrier(WORLD); /* the barrier */
    for (size_t i = 0; i < sizeof cases / sizeof cases[0] && argc > 1; i++)
        if (!strcmp(argv[1], cases[i].name))
            cases[i].hang();
    MPI_Finalize();
    return 0;
}
