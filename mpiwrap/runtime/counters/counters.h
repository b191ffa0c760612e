/* One thread's counts, and their split into MPI, compute and pauses. One thread at a time may work
 * on them, which need not be the one that they count.
 *
 * An event set takes longer to open than some threads live. Where such threads are many, a new one
 * starts without, on the kernel's own task clock and page faults, and gets a set once it is older.
 */
#ifndef MT_RUNTIME_COUNTERS_COUNTERS_H
#define MT_RUNTIME_COUNTERS_COUNTERS_H

#include "runtime/counters/events.h"
#include "runtime/recorder.h"

typedef struct mt_counters mt_counters;

typedef enum {
    MT_COUNT_FROM_NOW,
    MT_COUNT_NEW_THREAD,
    MT_COUNT_FOUND_THREAD, /* it has been running unseen since after the wall time began */
} mt_counting_start;

/* NULL if threads have no counters. */
mt_counters *mt_counters_open(pid_t os_id, mt_counting_start start);
void mt_counters_close(mt_counters *counters);

/* NULL while it has none. */
const mt_event_set *mt_counters_set(const mt_counters *counters);

typedef struct {
    uint64_t mpi_ticks; /* the thread's so far */
    bool all_in_mpi;    /* since the last update */
} mt_counted_time;

/* Brings the totals up to date, and returns them: mt_thread_event_count of them. `steps`, unless
 * NULL, gets what each has gained. */
const mt_reading *mt_counters_update(mt_counters *counters, mt_counted_time time,
                                     mt_reading *steps);

/* Right after an update: a pause is about to begin or end. For threads that are not told so, the
 * counts are split by time. Then comes mt_counters_pause_switched, once. */
void mt_counters_switch_pause(mt_counters *counters);
void mt_counters_pause_switched(void);

/* When the wall time begins. */
void mt_counters_mark_start(void);

/* When it ends, after the last updates: what the process's threads have used beyond all counters,
 * if that is worth telling. Returns the number of readings. */
size_t mt_counters_of_unseen_threads(mt_reading readings[2]);

/* What a thread of the tool's has used, which is no unseen thread of the program's. */
void mt_counters_add_own_cpu(int64_t ns);

#endif
