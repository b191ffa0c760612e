/* Heat spreads along a ring of cells. Each rank owns a stretch of it, and swaps its edge cells
 * (the halo) with both neighbours at every step.
 *
 *     mpicc -g -O2 halo.c -o halo
 *     mpirun -np 4 mpitally record ./halo               the last rank owns too many cells
 *     mpirun -np 4 mpitally record ./halo --balanced    all own the same number
 *
 * Both print the same result. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CELLS = 160000,
    STEPS = 40,
    SWEEPS_OF_CHEMISTRY = 40,
    OVERLOAD = 5,
    LEFTWARD = 1,
    RIGHTWARD
};

/* The first cell of a rank. Unless balanced, the last rank gets OVERLOAD shares in place of one. */
static long first_cell(int rank, int ranks, bool balanced)
{
    long shares = balanced ? ranks : ranks - 1 + OVERLOAD;
    return rank == ranks ? CELLS : rank * (long)CELLS / shares;
}

/* heat[1] to heat[count] are this rank's; heat[0] and heat[count + 1] are its neighbours'. */
static void exchange_halo(double *heat, long count, int left, int right)
{
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Irecv(&heat[0], 1, MPI_DOUBLE, left, RIGHTWARD, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&heat[count + 1], 1, MPI_DOUBLE, right, LEFTWARD, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(&heat[1], 1, MPI_DOUBLE, left, LEFTWARD, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(&heat[count], 1, MPI_DOUBLE, right, RIGHTWARD, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
}

/* Stands for the costly physics of a real code: the same work for every cell. */
static double react(double heat)
{
    for (int sweep = 0; sweep < SWEEPS_OF_CHEMISTRY; sweep++)
        heat += 0.0001 * heat * (1 - heat);
    return heat;
}

/* Advances this rank's cells by one step and returns the hottest. */
static double advance(double *heat, long count)
{
    double before = heat[0], hottest = 0;
    for (long i = 1; i <= count; i++) {
        double here = heat[i];
        heat[i] = react((before + 2 * here + heat[i + 1]) / 4);
        before = here;
        if (heat[i] > hottest)
            hottest = heat[i];
    }
    return hottest;
}

static double simulate(int rank, int ranks, bool balanced)
{
    long first = first_cell(rank, ranks, balanced);
    long count = first_cell(rank + 1, ranks, balanced) - first;
    double *heat = calloc(count + 2, sizeof *heat), hottest = 0;
    if (!heat) {
        MPI_Abort(MPI_COMM_WORLD, 1);
        return 0;
    }
    for (long i = 0; i < count; i++)
        heat[i + 1] = (double)((first + i) % 100) / 100;

    for (int step = 0; step < STEPS; step++) {
        exchange_halo(heat, count, (rank + ranks - 1) % ranks, (rank + 1) % ranks);
        hottest = advance(heat, count);
        MPI_Allreduce(MPI_IN_PLACE, &hottest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    free(heat);
    return hottest;
}

int main(int argc, char **argv)
{
    bool balanced = argc == 2 && !strcmp(argv[1], "--balanced");
    if (argc > 1 && !balanced) {
        fprintf(stderr, "usage: %s [--balanced]\n", argv[0]);
        return 2;
    }
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double hottest = simulate(rank, ranks, balanced);
    if (rank == 0)
        printf("halo: after %d steps the hottest of %d cells is at %.6f\n", STEPS, CELLS, hottest);
    MPI_Finalize();
    return 0;
}
