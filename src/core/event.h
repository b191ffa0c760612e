/* Events by name: native counters and presets. The core owns them until the process ends. */
#ifndef MT_CORE_EVENT_H
#define MT_CORE_EVENT_H

#include "core/component.h"

typedef struct mt_event mt_event;

/* Takes any letter case. An unknown name fails with the nearest known one in the error's text. */
mt_status mt_event_find(const char *name, const mt_event **event);

/* The documented spelling. */
const char *mt_event_name(const mt_event *event);
const char *mt_event_unit(const mt_event *event);

/* The counter behind a native event; NULL for a preset, which is always a thread's. */
const mt_counter *mt_event_counter(const mt_event *event);

#endif
