/* Each thread's event set, and the split of its counts into MPI and compute. Whoever calls these
 * holds the thread's lock. */
#ifndef MT_RUNTIME_COUNTERS_H
#define MT_RUNTIME_COUNTERS_H

#include "base/options.h"
#include "runtime/threads/threads.h"

enum { MT_MAX_THREAD_EVENTS = MT_MAX_REQUESTED_EVENTS + 4 };

/* A node's first event makes the kernel wait some 15 ms for all its CPUs. This has that happen in
 * the background, while MPI starts. */
void mt_counters_warm_up(void);

/* Tries the requested and the default events, and defines each, or why it is absent. */
void mt_counters_choose(void);

void mt_counters_open(mt_thread *thread);
void mt_counters_close(mt_thread *thread);

/* Brings the totals up to date, and gives them; 0 if the thread has no counters. What was counted
 * in a pause is left out. */
size_t mt_counters_update(mt_thread *thread, const mt_reading **totals);

/* Updates and records the totals. `call` may be another thread's, but not at a boundary. */
void mt_counters_read(mt_call *call, mt_thread *thread, mt_boundary boundary);

#endif
