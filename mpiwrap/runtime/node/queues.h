/* The lengths of MPI's own message queues, through MPI_T. One thread at a time. */
#ifndef MT_RUNTIME_NODE_QUEUES_H
#define MT_RUNTIME_NODE_QUEUES_H

#include "runtime/recorder.h"

bool mt_queues_takes(const char *event_name);

/* Defines the event. Only the first request initialises MPI_T, which is slow. */
void mt_queues_add(const char *event_name);

/* Records the lengths if they are due. Returns what mt_node_boundary does. */
int64_t mt_queues_sample(mt_call *call, mt_boundary boundary, int64_t interval_ns);

void mt_queues_stop(void);

#endif
