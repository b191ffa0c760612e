/* A PMPI tool that counts sends and reductions, asks MPI questions of its own, and prints
 * at MPI_Finalize. It passes calls on to PMPI_X; with -DCHAINED, to the next MPI_X. With -DFORTRAN
 * it also counts Fortran's sends. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#ifdef CHAINED
#define NEXT(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))
#else
#define NEXT(function) P##function
#endif

static int sends, reductions;

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    sends++;
#ifndef CHAINED
    int bytes;
    PMPI_Type_size(type, &bytes);
#endif
    return NEXT(MPI_Send)(buffer, count, type, to, tag, comm);
}

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    reductions++;
    return NEXT(MPI_Allreduce)(in, out, count, type, op, comm);
}

int MPI_Finalize(void)
{
#ifndef CHAINED
    PMPI_Barrier(MPI_COMM_WORLD);
#endif
    dprintf(1, "tool: %d sends, %d reductions\n", sends, reductions);
    return NEXT(MPI_Finalize)();
}

#ifdef FORTRAN
void pmpi_send_(void *, void *, void *, void *, void *, void *, void *);
void pmpi_finalize_(void *);

void mpi_send_(void *buffer, void *count, void *type, void *to, void *tag, void *comm, void *error)
{
    sends++;
    pmpi_send_(buffer, count, type, to, tag, comm, error);
}

void mpi_finalize_(void *error)
{
    dprintf(1, "tool: %d sends in all\n", sends);
    pmpi_finalize_(error);
}
#endif
