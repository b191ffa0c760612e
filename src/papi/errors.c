#include "papi/errors.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define ERROR(code, text) [-(code)] = {#code, text}

static const struct {
    const char *symbol, *text;
} errors[PAPI_NUM_ERRORS] = {
    ERROR(PAPI_OK, "No error"),
    ERROR(PAPI_EINVAL, "Invalid argument"),
    ERROR(PAPI_ENOMEM, "Out of memory"),
    ERROR(PAPI_ESYS, "A system call failed"),
    ERROR(PAPI_ECMP, "The component cannot do this"),
    ERROR(PAPI_ECLOST, "The counters were taken away"),
    ERROR(PAPI_EBUG, "Internal error"),
    ERROR(PAPI_ENOEVNT, "Event does not exist"),
    ERROR(PAPI_ECNFLCT, "The event does not fit beside the others"),
    ERROR(PAPI_ENOTRUN, "The event set is not running"),
    ERROR(PAPI_EISRUN, "The event set is running"),
    ERROR(PAPI_ENOEVST, "No such event set"),
    ERROR(PAPI_ENOTPRESET, "The event is not a preset"),
    ERROR(PAPI_ENOCNTR, "The machine has no hardware counters"),
    ERROR(PAPI_EMISC, "Unknown error"),
    ERROR(PAPI_EPERM, "Permission denied"),
    ERROR(PAPI_ENOINIT, "PAPI_library_init has not been called"),
    ERROR(PAPI_ENOCMP, "No such component, or none is set"),
    ERROR(PAPI_ENOSUPP, "Not supported"),
    ERROR(PAPI_ENOIMPL, "Not implemented"),
    ERROR(PAPI_EBUF, "The buffer is too small"),
    ERROR(PAPI_EINVAL_DOM, "The event set's domain does not allow this"),
    ERROR(PAPI_EATTR, "The event's qualifiers are wrong or missing"),
    ERROR(PAPI_ECOUNT, "Too many events or qualifiers"),
    ERROR(PAPI_ECOMBO, "These features exclude each other"),
    ERROR(PAPI_ECMP_DISABLED, "The event's component is disabled"),
    ERROR(PAPI_EDELAY_INIT, "The component starts when it is first used"),
    ERROR(PAPI_EMULPASS, "The event would need several runs"),
};

enum { REASON_SIZE = 512 };

/* Apart from mt_error_text(), which also changes in calls that succeed. */
static _Thread_local char last_reason[REASON_SIZE];
static _Thread_local int last_code;

static int print_error(int code);

static atomic_int debug_level = PAPI_QUIET;
static _Atomic(PAPI_debug_handler_t) debug_handler = print_error;

char *PAPI_strerror(int code)
{
    return code <= 0 && code > -PAPI_NUM_ERRORS ? (char *)errors[-code].text : NULL;
}

const char *PAPI_mpitally_reason(void)
{
    return last_reason;
}

static void print_last(const char *prefix)
{
    const char *text = PAPI_strerror(last_code);
    bool has_prefix = prefix && *prefix, says_more = *last_reason && strcmp(last_reason, text) != 0;
    fprintf(stderr, "%s%s%s%s%s\n", has_prefix ? prefix : "", has_prefix ? ": " : "", text,
            says_more ? ": " : "", says_more ? last_reason : "");
}

void PAPI_perror(const char *prefix)
{
    print_last(prefix);
}

static int print_error(int code)
{
    int level = debug_level;
    if (level == PAPI_QUIET || !PAPI_strerror(code))
        return code;
    char prefix[PAPI_MAX_STR_LEN];
    snprintf(prefix, sizeof prefix, "PAPI Error: Error Code %d, %s", code, errors[-code].symbol);
    print_last(prefix);
    if (level == PAPI_VERB_ESTOP)
        exit(-code);
    return code;
}

int mt_papi_report(int code)
{
    int saved_errno = errno;
    last_code = PAPI_strerror(code) ? code : PAPI_EMISC;
    snprintf(last_reason, sizeof last_reason, "%s", mt_error_text());
    mt_text_defuse(last_reason);
    PAPI_debug_handler_t handler = debug_handler;
    if (handler)
        handler(code);
    errno = saved_errno;
    return code;
}

int mt_papi_fail(int code)
{
    const char *text = PAPI_strerror(code);
    return mt_papi_refuse(code, "%s", text ? text : "");
}

int mt_papi_translate(mt_status status)
{
    switch (status) {
    case MT_OK:
        return PAPI_OK;
    case MT_ERR_INVALID:
        return PAPI_EINVAL;
    case MT_ERR_NO_MEMORY:
        return PAPI_ENOMEM;
    case MT_ERR_NOT_FOUND:
    case MT_ERR_UNAVAILABLE:
        return PAPI_ENOEVNT;
    case MT_ERR_PERMISSION:
        return PAPI_EPERM;
    case MT_ERR_CONFLICT:
        return PAPI_ECNFLCT;
    case MT_ERR_RUNNING:
        return PAPI_EISRUN;
    case MT_ERR_NOT_RUNNING:
        return PAPI_ENOTRUN;
    case MT_ERR_LIMIT:
        return PAPI_ECOUNT;
    default:
        return PAPI_ESYS;
    }
}

PAPI_debug_option_t mt_papi_debug(void)
{
    return (PAPI_debug_option_t){debug_level, debug_handler};
}

int mt_papi_set_debug(PAPI_debug_option_t debug)
{
    if (debug.level < PAPI_QUIET || debug.level > PAPI_VERB_ESTOP)
        return mt_papi_refuse(PAPI_EINVAL, "%d is no debug level", debug.level);
    debug_level = debug.level;
    debug_handler = debug.handler;
    return PAPI_OK;
}

int PAPI_set_debug(int level)
{
    return mt_papi_set_debug((PAPI_debug_option_t){level, debug_handler});
}
