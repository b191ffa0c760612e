/* What the wrappers' test programs share. */
#ifndef TESTS_WRAPPERS_COMMON_H
#define TESTS_WRAPPERS_COMMON_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

enum { ROOM = 1 << 17 };

static int rank, size;
static char out[ROOM] __attribute__((unused)), in[ROOM] __attribute__((unused));

static inline void check(int holds, const char *condition, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: rank %d: not %s\n", file, line, rank, condition);
        exit(1);
    }
}

static inline void start(int level)
{
    int provided;
    MPI_Init_thread(NULL, NULL, level, &provided);
    CHECK(provided >= level);
    PMPI_Comm_rank(WORLD, &rank);
    PMPI_Comm_size(WORLD, &size);
}

/* The level that an argument asks for: the wrappers follow requests differently at the highest. */
static inline int level_of(int argc, char **argv)
{
    return argc > 1 && argv[1][0] == 'm' ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
}

/* A line for the test, in a file of this rank's own, since mpirun mixes their output. */
static inline FILE *report(void)
{
    static FILE *file;
    if (!file) {
        char name[32];
        snprintf(name, sizeof name, "report-%d.txt", rank);
        file = fopen(name, "w");
        CHECK(file != NULL);
    }
    return file;
}

#endif
