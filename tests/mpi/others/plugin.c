/* A library whose MPI arrives only when a host loads it. */
#include <mpi.h>
#include <stdio.h>

void run(void);

void run(void)
{
    int one = 1, ranks;
    MPI_Init(NULL, NULL);
    MPI_Allreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
    printf("%d ranks\n", ranks);
    fflush(stdout);
}
