/* One thread of the process. Locks are taken in this order: the list of threads, one thread, the
 * spool. */
#ifndef MT_RUNTIME_THREADS_THREAD_H
#define MT_RUNTIME_THREADS_THREAD_H

#include <pthread.h>

#include "runtime/counters/counters.h"

typedef struct mt_thread {
    pid_t os_id;
    int32_t id; /* -1 until the thread is defined in the spool */
    mt_thread_role role;
    bool is_stranger;       /* it was found from outside, and has not come by since */
    struct mt_watch *watch; /* the observer's */
    /* A caller's own. */
    uint64_t counters_due, node_due, reading_ticks;
    uint64_t read_at_start; /* the start of the latest call at whose entry the counters were read */

    pthread_mutex_t lock; /* for the rest */
    mt_call *call;        /* its recorder, from its first MPI call or region on */
    mt_counters *counters;
    struct mt_open_visits *visits;
    uint64_t uncharged_ticks; /* the tool's, at its start */
    bool calls_mpi, retired;
} mt_thread;

/* Another thread may ask, and get a slightly old answer. */
static inline uint64_t mt_thread_mpi_ticks(const mt_thread *thread)
{
    return thread->call ? __atomic_load_n(&thread->call->mpi_ticks, __ATOMIC_RELAXED) : 0;
}

/* Works on a locked thread, and records through `call`, which may be another thread's. */
typedef void mt_thread_action(mt_call *call, mt_thread *thread);

/* The locked thread's counts, brought up to date; 0 of them if it has no counters. */
size_t mt_thread_counts(mt_thread *thread, const mt_reading **totals);

/* The same, and records them. `call` may be another thread's, but not at a boundary. */
void mt_thread_sample(mt_call *call, mt_thread *thread, mt_boundary boundary);

#endif
