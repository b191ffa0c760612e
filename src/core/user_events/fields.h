/* Splits a line of a file of user-defined events, as people and spreadsheets write it. */
#ifndef MT_CORE_USER_EVENTS_FIELDS_H
#define MT_CORE_USER_EVENTS_FIELDS_H

#include <stddef.h>

#include "base/error.h"

enum { MT_MAX_FIELDS = 48 };

typedef struct {
    size_t count;
    char *texts[MT_MAX_FIELDS];
} mt_fields;

/* In place. The fields lose their quotes and the spaces around them; empty ones at either end and a
 * comment are left out. The line's first comma, semicolon or tab is what separates them. */
mt_status mt_fields_split(char *line, mt_fields *fields);

#endif
