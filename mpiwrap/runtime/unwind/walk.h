/* Goes up a stack, also where the unwind data, a register or the copy gives out. Under the
 * unwinder's lock. */
#ifndef MT_RUNTIME_UNWIND_WALK_H
#define MT_RUNTIME_UNWIND_WALK_H

#include "runtime/unwind/code_cache.h"

typedef struct {
    mt_code code;
    uintptr_t address; /* as in mt_frame */
    bool is_return;
    bool is_joined; /* frames may be missing between it and the next */
} mt_native_frame;

enum { MT_MAX_NATIVE_FRAMES = 2048 };

/* Innermost first. */
typedef struct {
    size_t count;
    bool reached_root;
    mt_native_frame frames[MT_MAX_NATIVE_FRAMES];
} mt_native_stack;

/* Without a copy, the stack is read where it is. The answer lasts until the next call. */
const mt_native_stack *mt_walk_stack(const mt_registers *registers, const void *bytes,
                                     size_t copy_bytes);

#endif
