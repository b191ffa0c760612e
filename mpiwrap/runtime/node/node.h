/* Samples what is not a thread's own: the node's counters, shared among its ranks, and MPI's queue
 * lengths. It defines its events, and records through runtime/spool/readings.h. */
#ifndef MT_RUNTIME_NODE_NODE_H
#define MT_RUNTIME_NODE_NODE_H

#include "runtime/recorder.h"

typedef struct {
    int64_t interval_ns;       /* or MT_INTERVAL_AUTO */
    const char *const *events; /* those requested that mt_node_takes */
    size_t event_count;
} mt_node_options;

/* The part that asks MPI itself, which the adapter supplies. One thread at a time calls it. */
typedef struct {
    bool (*takes)(const char *event_name);
    void (*add)(const char *event_name); /* defines the event */
    /* Records what is due. Returns what mt_node_boundary does. */
    int64_t (*sample)(mt_call *call, mt_boundary boundary, int64_t interval_ns);
    void (*stop)(void);
} mt_mpi_sampler;

void mt_node_set_mpi_sampler(const mt_mpi_sampler *sampler);

/* Whether a requested name is for this sampler, known or not, and not for the threads' sets. */
bool mt_node_takes(const char *event_name);

/* Inside MPI_Init, after PMPI_Init. Takes the first reading. */
void mt_node_start(mt_call *call, const mt_node_options *options);

/* From any calling thread, several at once, at a boundary after the time that it was last given.
 * Returns the nanoseconds until it wants to be called again: 0 for every boundary, -1 for never. */
int64_t mt_node_boundary(mt_call *call, mt_boundary boundary);

/* Takes the last reading: before PMPI_Finalize or PMPI_Abort, or at exit. Other
 * threads may still reach mt_node_boundary. */
void mt_node_stop(mt_call *call);

#endif
