/* A PAPI event set: one of the core's, and what PAPI keeps beside it. */
#ifndef MT_PAPI_SET_H
#define MT_PAPI_SET_H

#include <stdatomic.h>
#include <time.h>

#include "base/array.h"
#include "papi/components.h"
#include "papi/histogram.h"

enum { MT_PAPI_MAX_SETS = 1 << 16 };

/* An event whose overflows go to the set's handler, or into a profile. */
typedef struct {
    const mt_event *event;
    int64_t threshold;
    int64_t due; /* the count of the next overflow, in software */
    mt_papi_profile profile;
} mt_papi_watch;

typedef struct {
    MT_ARRAY(mt_papi_watch) watches;
    PAPI_overflow_handler_t handler;
    bool in_software;
    /* While a set runs with overflows in software: */
    timer_t timer;
    unsigned timer_generation;
    int64_t *values; /* the timer's reading; NULL without a timer */
} mt_papi_sampling;

typedef struct {
    mt_papi_scope scope;
    pid_t attached_thread; /* or 0 */
    int attached_cpu;      /* or MT_EVERY_CPU */
    bool inherit, multiplex;
} mt_papi_settings;

/* Never freed, only reused: a signal handler, or a thread with a stale handle, may look at it. */
typedef struct {
    _Atomic(mt_event_set *) core; /* NULL while the handle is free */
    atomic_int starter;           /* the thread that started it, until it stops; else 0 */
    atomic_int component;         /* that of its first event, or MT_PAPI_NO_COMPONENT */
    int handle;
    atomic_int creator; /* until the handle is freed; else 0 */
    atomic_int opener;  /* the thread for which its counters were opened */
    mt_papi_settings settings;
    mt_papi_sampling sampling;
} mt_papi_set;

/* By handle, filled from the front. Read without a lock; changed under mt_process_lock. */
extern _Atomic(mt_papi_set *) mt_papi_sets[MT_PAPI_MAX_SETS] __attribute__((visibility("hidden")));

/* NULL, and nothing reported, if the handle names no set. */
static inline mt_papi_set *mt_papi_set_at(int handle)
{
    mt_papi_set *set = (unsigned)handle < MT_PAPI_MAX_SETS ? mt_papi_sets[handle] : NULL;
    return set && set->core ? set : NULL;
}

int mt_papi_fail_handle(int handle);
int mt_papi_fail_unbound(void);

/* Declare `set`, or return from the calling function why the handle will not do. */
#define MT_PAPI_SET(set, handle)                                                                   \
    mt_papi_set *const set = mt_papi_set_at(handle); /* NOLINT(bugprone-macro-parentheses) */      \
    if (!(set))                                                                                    \
    return mt_papi_fail_handle(handle)
#define MT_PAPI_BOUND_SET(set, handle)                                                             \
    MT_PAPI_SET(set, handle);                                                                      \
    if ((set)->component == MT_PAPI_NO_COMPONENT)                                                  \
    return mt_papi_fail_unbound()

int mt_papi_need_stopped(const mt_papi_set *set);
/* Fails if the set runs. A set belongs to the thread that last changed or started it. */
int mt_papi_take(mt_papi_set *set);
/* Reopens a stopped set for the calling thread, or leaves it as it was. */
int mt_papi_apply(mt_papi_set *set, mt_papi_settings settings);

#endif
