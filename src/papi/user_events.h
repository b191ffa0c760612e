/* Files of user-defined events, for PAPI programs. */
#ifndef MT_PAPI_USER_EVENTS_H
#define MT_PAPI_USER_EVENTS_H

#include "base/error.h"

/* Prints what is wrong with any line. Fails, without a word, only if the file cannot be read. */
mt_status mt_papi_read_user_events(const char *path);

#endif
