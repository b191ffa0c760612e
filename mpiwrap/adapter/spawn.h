/* Passes the wrapper and its options on to the children of MPI_Comm_spawn. */
#ifndef MT_ADAPTER_SPAWN_H
#define MT_ADAPTER_SPAWN_H

#include "adapter/mpi_api.h"

/* For MPI_Comm_spawn (count 1) and MPI_Comm_spawn_multiple, on every rank that calls them:
 *
 *     MPI_Info *own = mt_spawn_infos_create(count, infos, root, comm);
 *     result = PMPI_Comm_spawn_multiple(..., own ? own : infos, root, comm, ...);
 *     mt_spawn_infos_free(count, own);
 *
 * NULL means that the application's own are to be used. Only the root looks at `count` and `infos`.
 */
MPI_Info *mt_spawn_infos_create(int count, const MPI_Info infos[], int root, MPI_Comm comm);
void mt_spawn_infos_free(int count, MPI_Info infos[]);

/* Before the options are read: turns what a parent passed on into the MPITALLY_ variables. */
void mt_spawn_receive_options(void);

#endif
