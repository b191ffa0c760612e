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

/* Succeeds only if the event opens and runs beside the others; else the set stays as it was. */
mt_status mt_event_set_add(mt_event_set *set, const mt_event *event);
/* Later events move up. */
mt_status mt_event_set_remove(mt_event_set *set, const mt_event *event);

mt_status mt_event_set_start(mt_event_set *set);
/* Counts since the start or the last reset, in the order of adding. Allocates nothing. */
mt_status mt_event_set_read(mt_event_set *set, int64_t *values);
mt_status mt_event_set_reset(mt_event_set *set);
/* `values` may be NULL. */
mt_status mt_event_set_stop(mt_event_set *set, int64_t *values);

/* Whether the last reading was scaled up, because the kernel ran the counters part of the time. */
bool mt_event_set_was_scaled(const mt_event_set *set);

#endif
