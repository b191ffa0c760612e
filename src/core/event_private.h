/* What the files that make events share. */
#ifndef MT_CORE_EVENT_PRIVATE_H
#define MT_CORE_EVENT_PRIVATE_H

#include "core/event.h"

struct mt_event {
    const mt_counter *counter; /* NULL for a preset */
    mt_formula formula;        /* a preset's has no terms until it is first needed */
};

/* Fails with the nearest preset's name. */
mt_status mt_preset_find(const char *name, const mt_event **event);
const char *mt_preset_symbol(const mt_event *preset);
const char *mt_preset_description(const mt_event *preset);
/* Chooses the preset's formula for this CPU, once. */
mt_status mt_preset_resolve(const mt_event *preset);

/* The search for the known name that is nearest to `typed`. */
typedef struct {
    const char *typed, *nearest;
    size_t distance;
} mt_suggestion;

void mt_suggestion_offer(mt_suggestion *suggestion, const char *known);
void mt_suggestion_offer_presets(mt_suggestion *suggestion);
/* Fails with MT_ERR_NOT_FOUND and the result of the search. */
mt_status mt_suggestion_fail(const mt_suggestion *suggestion);

#endif
