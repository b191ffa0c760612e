/* Small programs with a planted cause of lost time. Run a file's as `FILE NAME [fixed]`; with
 * `fixed` the cause is removed. Work is counted in CPU time, so that it is the same under load. */
#ifndef TESTS_FINDINGS_PLANTED_H
#define TESTS_FINDINGS_PLANTED_H

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int rank, ranks;
static bool is_fixed;

static inline double cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

/* A function of that name which computes for so many milliseconds. */
#define WORK(name)                                                                                 \
    __attribute__((noinline)) static void name(double ms)                                          \
    {                                                                                              \
        volatile double sum = 0;                                                                   \
        for (double end = cpu_ms() + ms; cpu_ms() < end;)                                          \
            for (int i = 0; i < 10000; i++)                                                        \
                sum += i;                                                                          \
    }

WORK(usual_work)

static inline void synchronise(void)
{
    double mine = rank, sum;
    MPI_Allreduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

typedef struct {
    const char *name;
    void (*run)(void);
} program;

/* `programs` ends with an empty one. */
static int run_program(int argc, char **argv, const program *programs)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    is_fixed = argc > 2;
    while (programs->name && strcmp(programs->name, argv[1]) != 0)
        programs++;
    if (!programs->name)
        abort();
    programs->run();
    MPI_Finalize();
    return 0;
}

#endif
