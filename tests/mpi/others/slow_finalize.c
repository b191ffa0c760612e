/* A PMPI tool that keeps rank 1 in MPI_Finalize for a minute after the others have left it. */
#include <mpi.h>
#include <unistd.h>

int MPI_Finalize(void)
{
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int result = PMPI_Finalize();
    if (rank == 1)
        sleep(60);
    return result;
}
