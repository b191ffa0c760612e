/* A PMPI tool whose C and Fortran wrappers share one body that calls PMPI_X, as mpiP's do. */
#include <mpi.h>
#include <stdio.h>

static int sends;

static int count_send(const void *buffer, int count, MPI_Datatype type, int to, int tag,
                      MPI_Comm comm)
{
    sends++;
    return PMPI_Send(buffer, count, type, to, tag, comm);
}

static int finalize(void)
{
    dprintf(1, "tool: %d sends\n", sends);
    return PMPI_Finalize();
}

int MPI_Init(int *argc, char ***argv)
{
    return PMPI_Init(argc, argv);
}

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    return count_send(buffer, count, type, to, tag, comm);
}

int MPI_Finalize(void)
{
    return finalize();
}

void mpi_init_(MPI_Fint *error)
{
    *error = PMPI_Init(NULL, NULL);
}

void mpi_send_(void *buffer, const MPI_Fint *count, const MPI_Fint *type, const MPI_Fint *to,
               const MPI_Fint *tag, const MPI_Fint *comm, MPI_Fint *error)
{
    *error = count_send(buffer, *count, PMPI_Type_f2c(*type), *to, *tag, PMPI_Comm_f2c(*comm));
}

void mpi_finalize_(MPI_Fint *error)
{
    *error = finalize();
}
