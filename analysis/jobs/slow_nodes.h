/* Nodes on which many jobs are slow. A job on several nodes compares them itself. One on a single
 * node is compared with runs of the same command on other nodes. */
#ifndef MT_JOBS_SLOW_NODES_H
#define MT_JOBS_SLOW_NODES_H

#include "jobs/listing.h"

/* Fills listing->slow_nodes, and marks the jobs that ran on one. */
mt_status mt_slow_nodes_find(mt_listing *listing);

#endif
