/* Sends five times to nobody, from C and through the Fortran binding in turn. With an argument, C
 * is first. */
#include <mpi.h>

void mpi_send_(void *buffer, MPI_Fint *count, MPI_Fint *type, MPI_Fint *to, MPI_Fint *tag,
               MPI_Fint *comm, MPI_Fint *error);
void mpi_finalize_(MPI_Fint *error);

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Fint one = 1, type = MPI_Type_c2f(MPI_INT), to = MPI_PROC_NULL, error;
    MPI_Fint world = MPI_Comm_c2f(MPI_COMM_WORLD);
    for (int i = 0; i < 5; i++)
        if (i % 2 == (argc > 1))
            mpi_send_(&one, &one, &type, &to, &one, &world, &error);
        else
            MPI_Send(&one, 1, MPI_INT, MPI_PROC_NULL, 1, MPI_COMM_WORLD);
    mpi_finalize_(&error);
    return 0;
}
