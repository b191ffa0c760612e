/* In each of 5 rounds every rank sends 100 integers to the next and sums one in place. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank, size, sum = 0, out[100] = {0}, in[128];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int round = 0; round < 5; round++) {
        MPI_Request request;
        out[0] = rank + 1;
        MPI_Irecv(in, 128, MPI_INT, MPI_ANY_SOURCE, round, MPI_COMM_WORLD, &request);
        MPI_Send(out, 100, MPI_INT, (rank + 1) % size, round, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        sum = in[0];
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    if (rank == 0)
        printf("%d\n", sum);
    return 0;
}
