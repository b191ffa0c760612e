/* What some functions of well-known libraries do, by their addresses. Stripped libraries still name
 * what they export, and the functions that those end by jumping to are found in their code. */
#ifndef MT_RUNTIME_PROBES_MARKS_H
#define MT_RUNTIME_PROBES_MARKS_H

#include "loader/module.h"

typedef enum {
    MT_MARK_NONE,
    MT_MARK_WORK, /* it is in a library whose other functions wait */
    MT_MARK_CLOCK,
    MT_MARK_IDLE,
    MT_MARK_TIMED_IDLE, /* which is also how Python waits for its interpreter's lock */
    MT_MARK_LOCK,
    MT_MARK_GPU_WAIT,
    MT_MARK_IO,
} mt_mark;

/* One thread at a time. */
void mt_marks_add(const mt_module *module);

/* From any thread. Functions that are jumped to have other callers too, so their mark only holds
 * where they seem to be called from outside their library: `is_entry`. */
mt_mark mt_mark_of(uintptr_t function, bool is_entry);

#endif
