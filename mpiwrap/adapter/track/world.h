/* The processes of this job, under MPI_Init or under Sessions, where MPI_COMM_WORLD may not exist.
 */
#ifndef MT_ADAPTER_TRACK_WORLD_H
#define MT_ADAPTER_TRACK_WORLD_H

#include <stdbool.h>

#include "adapter/mpi_api.h"

#pragma GCC visibility push(hidden)

/* Whether MPI_COMM_WORLD is there. */
void mt_world_set_initialized(bool initialized);

#ifdef MPI_SESSION_NULL
bool mt_world_add_session(MPI_Session session);
/* Returns whether it was open. */
bool mt_world_remove_session(MPI_Session session);
#endif

/* The open sessions, and one for MPI_Init. */
int mt_world_users(void);

/* The caller frees it, so that no group outlives its session. */
bool mt_world_group(MPI_Group *group);

#pragma GCC visibility pop

#endif
