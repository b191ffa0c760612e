/* Whom a process is recorded for, as its environment says. The loader asks too, so this is inline.
 */
#ifndef MT_BASE_ROLE_H
#define MT_BASE_ROLE_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MT_DISABLE_VARIABLE "MPITALLY_DISABLE"
#define MT_LOG_DIR_VARIABLE "MPITALLY_LOG_DIR"
/* Set by `record`. Unsetting the centre's variable would not do: a task prolog sets it again. */
#define MT_RECORD_VARIABLE "MPITALLY_INTERNAL_RECORD"

static inline bool mt_variable_is_set(const char *name)
{
    const char *value = getenv(name);
    return value && *value;
}

/* Whatever does not plainly say no is a wish to be left alone. */
static inline bool mt_role_is_disabled(void)
{
    static const char *const denials[] = {"", "0", "no", "false", "off"};
    const char *value = getenv(MT_DISABLE_VARIABLE);
    if (!value)
        return false;
    value += strspn(value, " \t");
    size_t length = strcspn(value, " \t\r\n");
    for (size_t i = 0; i < sizeof denials / sizeof *denials; i++)
        if (length == strlen(denials[i]) && !strncasecmp(value, denials[i], length))
            return false;
    return true;
}

/* A centre's log, and not a trace that the user asked for. */
static inline bool mt_role_is_log(void)
{
    return mt_variable_is_set(MT_LOG_DIR_VARIABLE) && !mt_variable_is_set(MT_RECORD_VARIABLE) &&
           !mt_variable_is_set("MPITALLY_OUTPUT");
}

#endif
