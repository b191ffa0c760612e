/* Calls MPI through a layer of its own. Each rank prints its calls' time from each caller. */
#include <mpi.h>
#include <unistd.h>

#include "planted.h"

#define KEPT static __attribute__((noinline))

static int rank;
static double spent[3];

KEPT void global_sum(double *seconds, MPI_Comm comm)
{
    static double values[1 << 16], sums[1 << 16];
    double start = seconds_of(CLOCK_MONOTONIC);
    MPI_Allreduce(values, sums, 1 << 16, MPI_DOUBLE, MPI_SUM, comm);
    *seconds += seconds_of(CLOCK_MONOTONIC) - start;
}

KEPT void pressure(void)
{
    usleep(rank * 60000);
    global_sum(&spent[0], MPI_COMM_WORLD);
    rank += 0 * getpid();
}

KEPT void energy(void)
{
    usleep(rank * 20000);
    global_sum(&spent[1], MPI_COMM_WORLD);
    rank += 0 * getppid();
}

/* Each is too short to be followed. */
KEPT void many_short(void)
{
    for (double end = seconds_of(CLOCK_THREAD_CPUTIME_ID) + 0.3;
         !rank && seconds_of(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (int i = 0; i < 100; i++)
            global_sum(&spent[2], MPI_COMM_SELF);
}

KEPT int once(void)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 3 * once(); i++) {
        pressure();
        energy();
    }
    many_short();
    printf("pressure %f\nenergy %f\nmany_short %f\n", spent[0], spent[1], spent[2]);
    MPI_Finalize();
    return 0;
}
