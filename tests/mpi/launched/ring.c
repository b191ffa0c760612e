/* ring STEPS [FILE]: passes 8 bytes round a ring STEPS times. With FILE, rank 0 then makes that
 * file, and all sleep until it is gone. */
#include <fcntl.h>
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
        double value = 0;
        MPI_Sendrecv_replace(&value, 1, MPI_DOUBLE, (rank + 1) % size, 0, (rank + size - 1) % size,
                             0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (argc > 2 && argv[2][0] != '-') {
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0)
            close(creat(argv[2], 0666));
        MPI_Barrier(MPI_COMM_WORLD);
        while (access(argv[2], F_OK) == 0)
            usleep(50000);
    }
    MPI_Finalize();
    return 0;
}
