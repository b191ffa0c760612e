/* The neighbours of this rank in a communicator's topology. */
#ifndef MT_ADAPTER_TRACK_NEIGHBORS_H
#define MT_ADAPTER_TRACK_NEIGHBORS_H

#include "adapter/mpi_api.h"

#pragma GCC visibility push(hidden)

typedef struct {
    int count, present; /* `present` leaves out MPI_PROC_NULL, as at the edge of a grid */
    const int *ranks;
} mt_neighbor_list;

typedef struct {
    mt_neighbor_list sources, destinations;
    int ranks[];
} mt_neighbors;

/* Asks MPI. NULL if there is no topology, or no memory. The caller frees it. */
mt_neighbors *mt_neighbors_of(MPI_Comm comm, int own_rank);

#pragma GCC visibility pop

#endif
