/* Sends itself as many messages as the argument says while recording is paused, each with a tag of
 * its own. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int out = 0, in, steps = (int)strtol(argv[1], NULL, 10);
    MPI_Init(&argc, &argv);
    MPI_Pcontrol(0);
    for (int step = 0; step < steps; step++)
        MPI_Sendrecv(&out, 1, MPI_INT, 0, step, &in, 1, MPI_INT, 0, step, MPI_COMM_SELF,
                     MPI_STATUS_IGNORE);
    MPI_Pcontrol(1);
    MPI_Finalize();
    return 0;
}
