/* A rank's calls in the selection, each followed by the operations that it posted and then by those
 * that it completed, whichever thread had posted them. */
#ifndef MT_EXPORT_STEPS_H
#define MT_EXPORT_STEPS_H

#include "export/by_thread.h"

typedef struct {
    mt_op_row row;
    int64_t id;              /* unique within the rank */
    const char *function;    /* that posted it */
    int64_t post_ns, end_ns; /* job time: the start of that call, and the end of the latest */
} mt_operation;

typedef enum { MT_STEP_CALL, MT_STEP_POST, MT_STEP_COMPLETE } mt_step_kind;

typedef struct {
    int32_t thread;
    mt_step_kind kind;
    union {
        mt_call_row call;
        mt_operation operation;
    };
} mt_export_step;

/* Of mt_export_step rows. The second gives the calls alone. */
extern const mt_row_supply mt_step_supply, mt_call_step_supply;

#endif
