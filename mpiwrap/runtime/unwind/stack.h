/* A thread's stack, as the unwinder gives it. */
#ifndef MT_RUNTIME_UNWIND_STACK_H
#define MT_RUNTIME_UNWIND_STACK_H

#include <stdbool.h>
#include <stddef.h>

#include "trace/code.h"

/* A file with code, or a script. It lasts for ever, and is the same when it is loaded again. */
typedef struct {
    int32_t id; /* they count from 0, in the order of their first use */
    const char *path, *build_id;
} mt_code_module;

/* As mt_frame_row. */
typedef struct {
    const mt_code_module *module; /* NULL for code that is in no file; `offset` is then 0 */
    uint64_t offset, function_offset;
    const char *name; /* it lasts, and equal names have equal pointers; "" but in a script */
    uint32_t flags;
    bool calls_tool;   /* the tool's own frames are left out, and this one called such */
    uintptr_t address; /* in memory; in a caller, the return address */
} mt_frame;

enum { MT_MAX_FRAMES = 256 };

/* Innermost first. Unless the root was reached, the last frame has MT_FRAME_CUT. A deeper stack
 * keeps both ends, with MT_FRAME_JOINED at the gap. */
typedef struct {
    size_t count;
    bool reached_root;
    bool is_in_io; /* below a probe of files, whatever other tools come after that */
    mt_frame frames[MT_MAX_FRAMES];
} mt_stack;

#endif
