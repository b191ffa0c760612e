/* The events that every thread counts, and an event set for a thread. */
#ifndef MT_RUNTIME_COUNTERS_EVENTS_H
#define MT_RUNTIME_COUNTERS_EVENTS_H

#include "base/options.h"
#include "core/event_group.h"

enum {
    MT_MAX_THREAD_EVENTS = MT_MAX_REQUESTED_EVENTS + MT_EVENT_GROUP_COUNT * MT_EVENT_GROUP_SIZE + 4
};

typedef struct {
    const mt_event *event;
    int32_t id; /* in the spool */
    bool is_task_clock, is_page_faults;
} mt_thread_event;

extern mt_thread_event mt_thread_events[MT_MAX_THREAD_EVENTS];
extern size_t mt_thread_event_count;

/* A node's first event, and a process's first high descriptor, each make the kernel wait some 15 ms
 * for all its CPUs. This has that happen in the background, while MPI starts. */
void mt_thread_events_warm_up(void);

/* Tries the requested and the default events, and defines each, or why it is absent. */
void mt_thread_events_choose(void);

/* A running set of them all, unless descriptors are short. */
mt_status mt_thread_events_start(pid_t os_id, mt_event_set **set);
void mt_thread_events_stop(mt_event_set *set);

#endif
