/* long_run STEPS [kill]: two ranks exchange messages whose sizes tell their places in their
 * channels, by plain receives and by wildcards. Rank 1 is late in every 1,000th step. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { SIZES = 61, PLAIN = 1, WILD = 2 };

int main(int argc, char **argv)
{
    char out[SIZES] = {0}, in[2][SIZES];
    int rank;
    MPI_Comm wild;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &wild);
    int size, steps = atoi(argv[1]);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int peer = size - 1 - rank;
    for (int step = 0; step < steps; step++) {
        MPI_Request requests[2];
        MPI_Irecv(in[0], SIZES, MPI_CHAR, peer, PLAIN, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(in[1], SIZES, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, wild, &requests[1]);
        if (rank == 1 && step % 1000 == 0)
            usleep(2000);
        for (int extra = 0; extra < rank; extra++) /* so the ranks fill their blocks differently */
            MPI_Comm_size(MPI_COMM_WORLD, &size);
        MPI_Send(out, step % SIZES, MPI_CHAR, peer, PLAIN, MPI_COMM_WORLD);
        MPI_Send(out, step % SIZES, MPI_CHAR, peer, WILD, wild);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    if (argc > 2)
        raise(SIGKILL);
    MPI_Finalize();
    return 0;
}
