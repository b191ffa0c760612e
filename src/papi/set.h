/* A PAPI event set: one of the core's, and what PAPI keeps beside it. */
#ifndef MT_PAPI_SET_H
#define MT_PAPI_SET_H

#include <stdatomic.h>
#include <time.h>

#include "base/array.h"
#include "papi/internal.h"

enum { MT_PAPI_MAX_SETS = 1 << 16 };

typedef struct {
    PAPI_sprofil_t *ranges; /* NULL if the event is not profiled */
    size_t range_count;
    int flags;
    uint32_t random;
} mt_papi_profile;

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

/* ---- sets.c ---- */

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
void mt_papi_sets_destroy(void);
/* Those that the calling thread created and no other has taken. */
void mt_papi_sets_destroy_own(void);

/* ---- options.c ---- */

/* Reopens a stopped set for the calling thread, or leaves it as it was. */
int mt_papi_apply(mt_papi_set *set, mt_papi_settings settings);

/* ---- overflow.c ---- */

#define MT_PAPI_SIGNAL (SIGRTMIN + 2)

/* Sets or, with a threshold of 0, ends an event's watch. It keeps the profile's ranges only if it
 * succeeds with a threshold. */
int mt_papi_watch_event(mt_papi_set *set, int code, int threshold, bool in_software,
                        mt_papi_profile profile);
void mt_papi_forget_watch(mt_papi_set *set, const mt_event *event);
void mt_papi_forget_watches(mt_papi_set *set);
int mt_papi_start_timer(mt_papi_set *set);
void mt_papi_stop_timer(mt_papi_set *set);
/* After the counts were set to `values`, or to zero if that is NULL. */
void mt_papi_rebase_watches(mt_papi_set *set, const long long *values);

/* ---- profile.c ---- */

/* For a signal handler. `weight` is the number of thresholds passed since the last sample. */
void mt_papi_profile_sample(mt_papi_profile *profile, uintptr_t address, uint64_t weight);

#endif
