/* A team's transport over MPI. It is a module for each ABI, which links no MPI: whoever loads it
 * has loaded the library first. Nothing else in the analysis calls MPI. */
#ifndef MT_CLI_MERGE_MPI_TRANSPORT_H
#define MT_CLI_MERGE_MPI_TRANSPORT_H

#include "timeline/engine/team_transport.h"

typedef struct {
    int process, processes, processes_on_node;
} mt_mpi_world;

typedef struct {
    void (*start)(mt_mpi_world *world);
    void (*finish)(void);
    mt_transport transport;
} mt_mpi_module;

#define MT_MPI_MODULE_SYMBOL "mt_mpi_transport"
extern const mt_mpi_module mt_mpi_transport;

#endif
