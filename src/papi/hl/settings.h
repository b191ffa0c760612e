/* What the environment asks of the region calls. It is read once, at the first region. */
#ifndef MT_PAPI_HL_SETTINGS_H
#define MT_PAPI_HL_SETTINGS_H

#include <limits.h>

#include "base/clock.h"
#include "core/event_set.h"

enum { MT_HL_MAX_EVENTS = 256 };

typedef struct {
    const mt_event *event;
    bool is_instant; /* report its value at the region's end, not the difference */
} mt_hl_event;

typedef struct {
    mt_hl_event events[MT_HL_MAX_EVENTS]; /* they fit one set together */
    size_t event_count;
    bool multiplex, verbose, print_report;
    char directory[PATH_MAX]; /* absolute; papi_hl_output goes inside it */
    mt_anchor start;          /* from before the first region, to turn ticks into time */
} mt_hl_settings;

/* Never fails: it says what it cannot use, and goes on without. */
void mt_hl_settings_load(mt_hl_settings *settings);

/* A running set of the chosen events for the calling thread; NULL if there are none. */
mt_status mt_hl_settings_start(const mt_hl_settings *settings, mt_event_set **set);

#endif
