/* clock_spin [kill]: spins on MPI's clock in two functions, and prints the readings of each, and
 * its seconds. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>

#define SPIN(name)                                                                                 \
    __attribute__((noinline)) static void name(double seconds)                                     \
    {                                                                                              \
        long readings = 2;                                                                         \
        double start = MPI_Wtime(), now;                                                           \
        while ((now = MPI_Wtime()) < start + seconds)                                              \
            readings++;                                                                            \
        printf(#name " %ld %f\n", readings, now - start);                                          \
    }

SPIN(first_spin)
SPIN(second_spin)

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    first_spin(0.6);
    second_spin(0.3);
    fflush(stdout);
    if (argc > 1)
        raise(SIGKILL);
    MPI_Finalize();
    return 0;
}
