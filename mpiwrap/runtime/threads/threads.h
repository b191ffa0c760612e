/* The process's threads: found through pthread_create, or at their first MPI call. */
#ifndef MT_RUNTIME_THREADS_H
#define MT_RUNTIME_THREADS_H

#include <pthread.h>

#include "runtime/call.h"

/* Locks are taken in this order: the list of threads, one thread, the spool. */
typedef struct mt_thread {
    struct mt_thread *next, *prev;
    pthread_t handle;
    pid_t os_id;
    int32_t id; /* -1 until the thread is defined in the spool */
    mt_thread_role role;
    /* A caller's own. */
    uint64_t counters_due, node_due, reading_ticks;
    uint64_t read_at_start; /* the start of the latest call at whose entry the counters were read */

    pthread_mutex_t lock; /* for the rest */
    mt_call *call;        /* a caller's recorder */
    struct mt_counters *counters;
    struct mt_regions *regions;
    bool paused, retired;
} mt_thread;

/* Another thread may ask, and get a slightly old answer. */
static inline uint64_t mt_thread_mpi_ticks(const mt_thread *thread)
{
    return thread->call ? __atomic_load_n(&thread->call->mpi_ticks, __ATOMIC_RELAXED) : 0;
}

/* Works on a locked thread, and records through `call`, which may be another thread's. */
typedef void mt_thread_action(mt_call *call, mt_thread *thread, void *context);

/* Takes the last reading and ends the open regions. */
mt_thread_action mt_thread_retire;

/* This thread, listed now if it was not. NULL if memory is short, or in a forked child. */
mt_thread *mt_thread_own(void);

/* Gives this thread its recorder, which it keeps until it ends. NULL if there is none. */
mt_call *mt_thread_become_caller(void);

/* Threads that this one starts in the meantime are MPI's. */
void mt_thread_set_initializing(bool initializing);

/* Defines the threads that are there and starts their counters; later ones see to it themselves. */
void mt_threads_start(void);

/* Calls `act` for each defined thread, with that thread locked. `call` is the caller's own. */
void mt_threads_each(mt_call *call, mt_thread_action *act);

/* The same for this thread, which must be listed, with a borrowed recorder if it has none. False,
 * without acting, unless the rank is recording. */
bool mt_thread_with_own(mt_thread_action *act, void *context);

/* While held, no thread is listed, ends or borrows a recorder. */
void mt_threads_hold(bool held);

/* In place of pthread_create. */
mt_thread_starter mt_thread_start;

/* In the child of a fork. */
void mt_threads_forget(void);

#endif
