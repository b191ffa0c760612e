/* A program's own MPI_Wait, which is made of other calls. */
#include <mpi.h>
#include <sched.h>

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    int done = 0, result;
    while ((result = PMPI_Test(request, &done, status)) == MPI_SUCCESS && !done)
        sched_yield();
    return result;
}
