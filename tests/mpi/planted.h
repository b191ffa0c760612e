/* Phases of four ranks, one of which comes late. Each rank prints when it reached the call in
 * question ("PHASE RANK SECONDS"), so that a test knows the true waits on any machine. */
#ifndef TESTS_MPI_PLANTED_H
#define TESTS_MPI_PLANTED_H

#include <mpi.h>
#include <mpitally.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { RANKS = 4, DELAY_US = 150000 };

static int rank;
static atomic_int *arrivals; /* in memory that the ranks share; the next is the program's own */
static struct {
    const char *name;
    double reached_seconds;
} phases[16];
static int phase_count;

/* The late rank's delay begins when all the others are here. */
static void arrive(const char *name, int late_rank)
{
    if (rank == late_rank) {
        mpitally_region_begin(name);
        while (*arrivals < (phase_count + 1) * (RANKS - 1))
            usleep(1000);
        usleep(DELAY_US);
        mpitally_region_end(name);
    }
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    phases[phase_count].name = name;
    phases[phase_count++].reached_seconds = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
    if (rank != late_rank)
        ++*arrivals;
}

static void begin_phase(const char *name, int late_rank)
{
    MPI_Barrier(MPI_COMM_WORLD);
    arrive(name, late_rank);
}

static int run_planted(int argc, char **argv, void (*run_phases)(void))
{
    MPI_Win window;
    MPI_Aint size;
    int unit;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate_shared(2 * sizeof *arrivals, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &arrivals,
                            &window);
    MPI_Win_shared_query(window, 0, &size, &unit, &arrivals);
    if (rank == 0)
        arrivals[0] = arrivals[1] = 0;
    run_phases();
    MPI_Finalize();
    for (int i = 0; i < phase_count; i++)
        printf("%s %d %.9f\n", phases[i].name, rank, phases[i].reached_seconds);
    return 0;
}

#endif
