/* endings HOW: rank 1 ends in that way before an MPI_Allreduce that the other ranks are in. With
 * "steps" no rank ends: all take short steps until they are killed, and make a file of that name.
 */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void end(const char *how)
{
    usleep(600000);
    if (strcmp(how, "segv") == 0) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    } else if (strcmp(how, "kill") == 0) {
        raise(SIGKILL);
    } else if (strcmp(how, "exit") == 0) {
        exit(7);
    }
    MPI_Abort(MPI_COMM_WORLD, 3); /* the abort */
}

int main(int argc, char **argv)
{
    int rank, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    while (strcmp(argv[1], "steps") == 0) {
        usleep(2000);
        MPI_Barrier(MPI_COMM_WORLD);
        close(creat("steps", 0600));
    }
    MPI_Barrier(MPI_COMM_WORLD); /* the barrier */
    if (rank == 1)
        end(argv[1]);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* the allreduce */
    return MPI_Finalize();
}
