/* Each rank of the first half sends its share of 100 MB to a rank of the second, 1 MB at a time. */
#include <mpi.h>

enum { MESSAGE_BYTES = 1000000, MESSAGES = 100 };

int main(int argc, char **argv)
{
    static char buffer[MESSAGE_BYTES];
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int half = size / 2;
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < MESSAGES / half; i++) {
        if (rank < half)
            MPI_Send(buffer, MESSAGE_BYTES, MPI_CHAR, rank + half, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(buffer, MESSAGE_BYTES, MPI_CHAR, rank - half, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
