/* What the files of the PAPI layer share. Functions that return int give a PAPI result. */
#ifndef MT_PAPI_INTERNAL_H
#define MT_PAPI_INTERNAL_H

#include <papi.h>

#include "core/event_set.h"

/* ---- errors.c ---- */

/* Notes a failure whose cause is in mt_error_text(), and tells the debug handler. */
int mt_papi_report(int code);
/* A failure with no more to say than PAPI_strerror does. */
int mt_papi_fail(int code);
/* return mt_papi_refuse(PAPI_EINVAL, "%d is no domain", domain); */
#define mt_papi_refuse(code, ...) (mt_error_set(__VA_ARGS__), mt_papi_report(code))
int mt_papi_translate(mt_status status);

static inline int mt_papi_result(mt_status status)
{
    return status == MT_OK ? PAPI_OK : mt_papi_report(mt_papi_translate(status));
}

/* Returns from the calling function if the expression fails. */
#define MT_PAPI_TRY(expression)                                                                    \
    do {                                                                                           \
        int mt_papi_tried = (expression);                                                          \
        if (mt_papi_tried != PAPI_OK)                                                              \
            return mt_papi_tried;                                                                  \
    } while (0)

/* Returns PAPI_EINVAL from the calling function if the pointer is NULL. */
#define MT_PAPI_NEED(pointer)                                                                      \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return mt_papi_refuse(PAPI_EINVAL, "%s is NULL", #pointer);                            \
    } while (0)

PAPI_debug_option_t mt_papi_debug(void);
int mt_papi_set_debug(PAPI_debug_option_t debug);

/* ---- library.c ---- */

/* Adds a PAPI_*_INITED bit to what PAPI_is_initialized says. */
void mt_papi_raise_level(int bit);
int mt_papi_need_init(void);

/* ---- components.c ---- */

enum { MT_PAPI_MAX_COMPONENTS = 16, MT_PAPI_NO_COMPONENT = -1 };

typedef struct {
    int domain, granularity;
} mt_papi_scope;

/* Fails unless `component` is an index of mt_components. */
int mt_papi_need_component(int component);
/* Fails also if the program has disabled it. */
int mt_papi_need_enabled(int component);
int mt_papi_component_of(const mt_event *event);
mt_papi_scope mt_papi_default_scope(int component);
void mt_papi_set_default_scope(int component, mt_papi_scope scope);
void mt_papi_components_reset(void);

/* ---- events.c ---- */

int mt_papi_event(int code, const mt_event **event);
int mt_papi_code(const mt_event *event, int *code);
/* Whether a new set could count the event. Reports nothing. */
mt_status mt_papi_try(const mt_event *event);
/* The description of the unit mask by which enumeration reached the event, or NULL. */
const char *mt_papi_mask_description(int code);

/* ---- options.c ---- */

/* The core's options for the calling thread. */
mt_group_options mt_papi_group_options(mt_papi_scope scope);
/* How often software overflows are looked for. */
int mt_papi_timer_ns(void);

/* ---- threads.c ---- */

void mt_papi_threads_reset(void);

#endif
