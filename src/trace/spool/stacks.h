/* From a spool's tallies of samples to the tables of stacks, states and call paths. */
#ifndef MT_TRACE_SPOOL_STACKS_H
#define MT_TRACE_SPOOL_STACKS_H

#include "trace/spool/spool.h"

/* Once the profile has its sites, threads and times. */
mt_status mt_spool_sum_stacks(mt_spool *spool);

#endif
