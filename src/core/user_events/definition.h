/* Turns a line "EVENT,NAME,TYPE,[FORMULA,]BASE,...[,LDESC,TEXT]..." into an event's definition. */
#ifndef MT_CORE_USER_EVENTS_DEFINITION_H
#define MT_CORE_USER_EVENTS_DEFINITION_H

#include "base/pool.h"
#include "core/event.h"
#include "core/user_events/fields.h"

/* Fills a zeroed definition, but for its name. `cycles_per_second` is for the types that are rates.
 */
mt_status mt_definition_read(mt_user_event *event, const mt_fields *fields,
                             double cycles_per_second, mt_text_pool **texts);

#endif
