/* What the MPI library says of this process. */
#ifndef MT_RUNTIME_RUN_WORLD_H
#define MT_RUNTIME_RUN_WORLD_H

#include <stdbool.h>

typedef struct {
    int rank, size;
    bool thread_multiple;
    bool spawned; /* by MPI_Comm_spawn: the trace goes in a directory inside the parent's */
    const char *mpi_library;
} mt_world;

#endif
