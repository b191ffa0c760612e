/* Events by name: native counters and presets. The core owns them until the process ends. */
#ifndef MT_CORE_EVENT_H
#define MT_CORE_EVENT_H

#include "components/registry.h"
#include "core/formula.h"

typedef struct mt_event mt_event;

/* Takes any letter case. An unknown name fails with the nearest known one in the error's text. */
mt_status mt_event_find(const char *name, const mt_event **event);

/* The documented spelling. */
const char *mt_event_name(const mt_event *event);
const char *mt_event_unit(const mt_event *event);
const char *mt_event_description(const mt_event *event);

/* The counter behind a native event; NULL for a preset, which is always a thread's. */
const mt_counter *mt_event_counter(const mt_event *event);

/* The one event of a counter that its component listed. */
mt_status mt_event_of_counter(const mt_counter *counter, const mt_event **event);

/* The preset at `index` of the presets' names, or NULL past the last. */
const mt_event *mt_event_preset(size_t index);
size_t mt_event_preset_index(const mt_event *preset);

/* Fails for a preset that has no definition on this CPU. */
mt_status mt_event_formula(const mt_event *event, const mt_formula **formula);

#endif
