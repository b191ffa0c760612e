/* many_calls SECONDS [hang]: for that long, makes cheap calls as fast as it can, and works
 * between. Prints how many barriers it made, and how long it worked. It may then hang in a receive,
 * until a timer kills it. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

__attribute__((noinline)) static void work(void)
{
    for (volatile int i = 0; i < 1000000; i++)
        continue;
}

int main(int argc, char **argv)
{
    long calls = 0;
    double working = 0;
    int word;
    MPI_Init(&argc, &argv);
    for (double end = now() + atof(argv[1]); now() < end;) {
        for (int i = 0; i < 50000; i++, calls++)
            MPI_Barrier(MPI_COMM_SELF);
        MPI_Request request;
        MPI_Irecv(&word, 1, MPI_INT, 0, 1, MPI_COMM_SELF, &request);
        MPI_Send(&argc, 1, MPI_INT, 0, 1, MPI_COMM_SELF);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        working -= now();
        work();
        working += now();
    }
    printf("%ld %f\n", calls, working);
    fflush(stdout);
    if (argc > 2) {
        alarm(1);
        MPI_Recv(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    return 0;
}
