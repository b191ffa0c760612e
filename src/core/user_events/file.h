/* Files of user-defined events, in PAPI's format. */
#ifndef MT_CORE_USER_EVENTS_FILE_H
#define MT_CORE_USER_EVENTS_FILE_H

#include "base/error.h"

/* Defines the file's events for mt_event_find. `complain` hears of each faulty line, with its
 * place; the others hold, and the event of such a line fails with the same words.
 * `cycles_per_second` is for rates, and may be 0 for a caller that reads only sums. Fails if the
 * file cannot be read. */
mt_status mt_user_events_read(const char *path, double cycles_per_second,
                              void (*complain)(const char *format, ...) MT_PRINTF(1));

/* The file that PAPI_USER_EVENTS_FILE names, or NULL. */
const char *mt_user_events_path(void);

/* Reads that file, if there is one, for a caller that reads only sums. */
void mt_user_events_load(void (*complain)(const char *format, ...) MT_PRINTF(1));

#endif
