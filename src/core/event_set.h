/* Event sets: events of any components, counted together. Different sets may be used by different
 * threads at once; one set is used by one thread at a time, which need not be the one it counts. */
#ifndef MT_CORE_EVENT_SET_H
#define MT_CORE_EVENT_SET_H

#include "core/event.h"

typedef struct mt_event_set mt_event_set;

/* The set counts the calling thread, in user mode. */
mt_status mt_event_set_create(mt_event_set **set);
/* In any state, also in the child of a fork, where it leaves the parent's counting alone. */
void mt_event_set_destroy(mt_event_set *set);

/* Counts another thread instead. */
mt_status mt_event_set_attach(mt_event_set *set, pid_t thread_id);

const mt_group_options *mt_event_set_options(const mt_event_set *set);
/* Succeeds only if every event of the set opens that way; else the set stays as it was. */
mt_status mt_event_set_configure(mt_event_set *set, const mt_group_options *options);

/* Succeeds only if the event opens and runs beside the others; else the set stays as it was. */
mt_status mt_event_set_add(mt_event_set *set, const mt_event *event);
/* Later events move up. */
mt_status mt_event_set_remove(mt_event_set *set, const mt_event *event);

/* Succeeds if the event opens and runs for the calling thread, in user mode; else says why not. */
mt_status mt_event_try(const mt_event *event);

size_t mt_event_set_count(const mt_event_set *set);
const mt_event *mt_event_set_event(const mt_event_set *set, size_t index);
/* -1 if the event is not in the set. */
int mt_event_set_index(const mt_event_set *set, const mt_event *event);

/* In the child of a fork every set is stopped, and counts the child once it is started there. */
bool mt_event_set_is_running(const mt_event_set *set);
mt_status mt_event_set_start(mt_event_set *set);
/* Counts since the start or the last reset, in the order of adding. Allocates nothing.
 * A stopped set repeats its last counts. */
mt_status mt_event_set_read(mt_event_set *set, int64_t *values);
mt_status mt_event_set_reset(mt_event_set *set);
/* Adds the counts to `sums` and resets, losing nothing in between. */
mt_status mt_event_set_accumulate(mt_event_set *set, int64_t *sums);
/* Counting goes on from these values. */
mt_status mt_event_set_write(mt_event_set *set, const int64_t *values);
/* `values` may be NULL. */
mt_status mt_event_set_stop(mt_event_set *set, int64_t *values);

/* Whether the last reading was scaled up, because the kernel ran the counters part of the time. */
bool mt_event_set_was_scaled(const mt_event_set *set);
/* The share of the time in which the least served counter ran, as of the last reading: below 1 if
 * it took turns, or if it counts on only one kind of core. */
double mt_event_set_coverage(const mt_event_set *set);

/* The descriptor that leads the set's first perf_event group, which one more event may join as its
 * last; -1 if there is none, or if it does not always run with the thread (hybrid, multiplexed).
 * `size` gets the number of its counts. */
int mt_event_set_team(const mt_event_set *set, size_t *size);
/* Event `index` is the sum of those counts, each times this. All are 0 unless it is wholly so. */
int mt_event_set_team_factor(const mt_event_set *set, size_t index, size_t place);

/* Has an event of one counter raise the options' signal every `period` counts; 0 ends that.
 * If the handler uses the set, block the signal during a start, a stop and a reset. */
mt_status mt_event_set_sample(mt_event_set *set, const mt_event *event, uint64_t period);
/* For a signal handler: the index of the event that raised a signal with this si_fd, or -1. */
int mt_event_set_sampled_index(const mt_event_set *set, int descriptor);
/* For a signal handler: halts or resumes those of a running set's counters that can interrupt,
 * and keeps their counts. */
void mt_event_set_hold(mt_event_set *set, bool held);

#endif
