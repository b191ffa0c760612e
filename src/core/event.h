/* Events by name: native counters, presets and the user's own. The core owns them until the process
 * ends. */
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

/* The counter behind a native event; NULL for any other. */
const mt_counter *mt_event_counter(const mt_event *event);

/* The one event of a counter that its component listed. */
mt_status mt_event_of_counter(const mt_counter *counter, const mt_event **event);

/* The preset at `index` of the presets' names, or NULL past the last. */
const mt_event *mt_event_preset(size_t index);
bool mt_event_is_preset(const mt_event *event);
size_t mt_event_preset_index(const mt_event *preset);

/* Fails for a preset that has no definition on this CPU, and for a user's event with a refusal. */
mt_status mt_event_formula(const mt_event *event, const mt_formula **formula);

typedef struct {
    const char *name, *description, *short_description;
    const char *refusal; /* why it cannot be counted, or NULL */
    mt_formula formula;
    mt_expression expression; /* over the formula's counters */
} mt_user_event;

/* Keeps the definition for good. It takes the place of one of the same name, a preset's too. */
mt_status mt_event_define(const mt_user_event *definition);
/* Keeps both texts for good: `reason` answers a search for `name`, if that finds nothing. */
mt_status mt_event_explain_absence(const char *name, const char *reason);
/* The latest that a user gave the event, or NULL. */
const mt_user_event *mt_event_definition(const mt_event *event);

/* The user's events that are no presets, in the order of defining; NULL past the last. */
const mt_event *mt_event_of_user(size_t index);

#endif
