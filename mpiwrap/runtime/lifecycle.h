/* Starting, pausing and ending a recording. The runtime itself calls no MPI function. */
#ifndef MT_RUNTIME_LIFECYCLE_H
#define MT_RUNTIME_LIFECYCLE_H

#include "runtime/run/world.h"

/* Around the first PMPI_Init, PMPI_Init_thread or PMPI_Session_init. Start records that call
 * itself, as `function` called from `address`, and returns whether the rank is being recorded. */
void mt_runtime_prepare(void);
bool mt_runtime_start(const mt_world *world, const char *function, const void *address);

/* Around the last MPI_Finalize or MPI_Session_finalize, which is recorded like any call:
 * finalizing, begin, PMPI, finish, finalized. */
void mt_runtime_finalizing(void);
void mt_runtime_finalized(void);

/* Before PMPI_Abort, after the call's begin, whether or not that gave a call. */
void mt_runtime_aborting(int code);

/* For MPI_Pcontrol, between calls: finish a pausing call first, and resume before beginning. */
void mt_runtime_pause(bool paused);

/* The absolute path of the trace directory; NULL if the rank is not being recorded. */
const char *mt_runtime_directory(void);

#endif
