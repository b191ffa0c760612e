/* Event codes: translating, trying and enumerating them. A native event's code is given out when
 * the event is first named, and holds until the process ends. */
#ifndef MT_PAPI_EVENTS_H
#define MT_PAPI_EVENTS_H

#include "core/event.h"
#include "papi/errors.h"

int mt_papi_event(int code, const mt_event **event);
int mt_papi_code(const mt_event *event, int *code);
/* Whether a new set could count the event. Reports nothing. */
mt_status mt_papi_try(const mt_event *event);
/* The description of the unit mask by which enumeration reached the event, or NULL. */
const char *mt_papi_mask_description(int code);

#endif
