/* work FIRST_MS OTHERS_MS [ENDING]: in ten steps, rank 0 works for FIRST_MS and the others for
 * OTHERS_MS; each prints how long it really did. ENDING is an exit status, "abort", "crash",
 * "closes" (the recorder's descriptors, after the first step), or a file that rank 0 makes before
 * each rank waits for a message of the next.
 */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { STEPS = 10, CALLS_TO_FILL_BLOCKS = 100000, MOST_DESCRIPTORS = 4096 };

__attribute__((noinline)) static double work_hard(double seconds)
{
    struct timespec start, now;
    double spent = 0;
    for (clock_gettime(CLOCK_MONOTONIC, &start); spent < seconds;) {
        clock_gettime(CLOCK_MONOTONIC, &now);
        spent = (double)(now.tv_sec - start.tv_sec) + 1e-9 * (double)(now.tv_nsec - start.tv_nsec);
    }
    return spent;
}

static void close_memory_files(void)
{
    for (int descriptor = 3; descriptor < MOST_DESCRIPTORS; descriptor++) {
        char link[64], target[64] = "";
        snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
        if (readlink(link, target, sizeof target - 1) > 0 && strstr(target, "mpitally"))
            close(descriptor);
    }
    for (int i = 0; i < CALLS_TO_FILL_BLOCKS; i++)
        MPI_Barrier(MPI_COMM_SELF);
}

static void deadlock(int rank, const char *sign)
{
    int size, word;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0)
        close(creat(sign, 0666));
    MPI_Recv(&word, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank;
    const char *ending = argc > 3 ? argv[3] : "0";
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double worked = 0, start = MPI_Wtime();
    for (int step = 0; step < STEPS; step++) {
        worked += work_hard(strtod(argv[rank ? 2 : 1], NULL) / 1000 / STEPS);
        MPI_Allreduce(MPI_IN_PLACE, &step, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        if (step == 0 && !strcmp(ending, "closes"))
            close_memory_files();
    }
    if (getenv("WORK_TELLS"))
        printf("%d %f %f\n", rank, worked, MPI_Wtime() - start);
    else if (rank == 0)
        puts("done");
    if (rank == 1 && !strcmp(ending, "abort"))
        MPI_Abort(MPI_COMM_WORLD, 7);
    if (rank == 1 && !strcmp(ending, "crash"))
        raise(SIGKILL);
    if (*ending == '/')
        deadlock(rank, ending);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return (int)strtol(ending, NULL, 10);
}
