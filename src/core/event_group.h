/* Named groups of events, such as "memory": each answers one question on any CPU that can. */
#ifndef MT_CORE_EVENT_GROUP_H
#define MT_CORE_EVENT_GROUP_H

#include "core/event_set.h"

enum { MT_EVENT_GROUP_COUNT = 4, MT_EVENT_GROUP_SIZE = 8 };

typedef struct {
    const char *name, *description;
    /* The most telling first, ended by NULL. The group is of no use unless one of the first
     * `telling` counts; the others are taken where a counter is left for them. */
    const char *events[MT_EVENT_GROUP_SIZE - 1];
    size_t telling;
} mt_event_group;

extern const mt_event_group mt_event_groups[MT_EVENT_GROUP_COUNT];

/* In any letter case. NULL if the name is not a group's. */
const mt_event_group *mt_event_group_find(const char *name);

/* The names, ended by NULL, of cycles, instructions and those of the group's events that this
 * thread can count together with the events of `beside`, which is left as it is. Else the reason.
 */
mt_status mt_event_group_resolve(const mt_event_group *group, const mt_event_set *beside,
                                 const char *names[MT_EVENT_GROUP_SIZE + 1]);

#endif
