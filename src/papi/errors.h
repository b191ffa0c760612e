/* Error codes in words, and who hears of a failure. Throughout this layer, a function that returns
 * int gives a PAPI result. */
#ifndef MT_PAPI_ERRORS_H
#define MT_PAPI_ERRORS_H

#include <papi.h>

#include "base/error.h"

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

#endif
