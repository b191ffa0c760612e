/* The samples of a thread on its CPU, from its ring to records. Under the sampler's lock. */
#ifndef MT_RUNTIME_STACKS_RUNNING_H
#define MT_RUNTIME_STACKS_RUNNING_H

#include "runtime/stacks/running_state.h"

/* Gives it a new ring. False, with errno, if it gets none. */
bool mt_running_open(mt_running *running, int64_t period_ns);
void mt_running_close(mt_running *running);

void mt_running_read(mt_running *running, mt_running_span *span);

/* The thread was found in a call on a file. */
void mt_running_note_io(mt_running *running, int32_t frame, uint64_t time);
/* Whether that is all that it has lately been found in, so that older samples say nothing of it. */
bool mt_running_only_does_io(const mt_running *running);

#endif
