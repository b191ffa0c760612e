/* Without privileges, steps that end in the kernel give no sample. This finds their callers. Under
 * the sampler's lock. */
#ifndef MT_RUNTIME_STACKS_UNSEEN_H
#define MT_RUNTIME_STACKS_UNSEEN_H

#include "runtime/stacks/running_state.h"

/* At each sample: records the steps that were missed before it, and shares `faults` out to them. */
void mt_unseen_place(mt_ring_reading *state, uint64_t missed, const mt_neighbour *next,
                     mt_reading *faults, size_t count);

/* A thread that is nearly always in the kernel may go without a sample for seconds. A fast timer,
 * the scout, then waits for its next moment outside, which tells who has called the kernel. Hear it
 * before the thread's samples are read, and send it afterwards. */
void mt_unseen_hear_scout(mt_ring_reading *state);
void mt_unseen_send_scout(mt_ring_reading *state);

#endif
