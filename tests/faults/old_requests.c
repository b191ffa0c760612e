/* old_requests COUNT: receives that stay open across many more operations than the packer holds.
 * Receive i is posted before the i-th stretch of COUNT barriers. At the end the last is cancelled,
 * and the others get i + 1 bytes, latest first. */
#include <mpi.h>
#include <stdlib.h>

enum { RECEIVES = 4 };

int main(int argc, char **argv)
{
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    char buffers[RECEIVES + 1][RECEIVES] = {{0}};
    MPI_Request requests[RECEIVES];
    MPI_Init(&argc, &argv);
    for (int i = 0; i < RECEIVES; i++) {
        MPI_Irecv(buffers[i], RECEIVES, MPI_CHAR, MPI_ANY_SOURCE, i, MPI_COMM_WORLD, &requests[i]);
        for (long k = 0; k < count; k++)
            MPI_Barrier(MPI_COMM_WORLD);
    }
    for (int i = RECEIVES - 2; i >= 0; i--) {
        MPI_Send(buffers[RECEIVES], i + 1, MPI_CHAR, 0, i, MPI_COMM_WORLD);
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    }
    MPI_Cancel(&requests[RECEIVES - 1]);
    MPI_Wait(&requests[RECEIVES - 1], MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
