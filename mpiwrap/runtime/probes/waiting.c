#include "runtime/probes/waiting.h"

#include <stdatomic.h>

#include "runtime/probes/marks.h"
#include "trace/library.h"

enum { CACHED_MODULES = 1024, LEAST_PAGE_BYTES = 4096 };

static mt_library_kind library_of(const mt_frame *frame)
{
    static _Atomic uint8_t cached[CACHED_MODULES]; /* the kind, plus 1 */
    const mt_code_module *module = frame->module;
    if (!module || frame->flags & MT_FRAME_SCRIPT)
        return MT_LIBRARY_OTHER;
    if ((uint32_t)module->id >= CACHED_MODULES)
        return mt_library_kind_of(module->path);
    if (!cached[module->id])
        cached[module->id] = (uint8_t)(mt_library_kind_of(module->path) + 1);
    return (mt_library_kind)(cached[module->id] - 1);
}

static mt_mark mark_at(const mt_stack *stack, size_t index)
{
    const mt_frame *frame = &stack->frames[index];
    if (!frame->module || !frame->function_offset || frame->flags & MT_FRAME_SCRIPT)
        return MT_MARK_NONE;
    uintptr_t base = (frame->address - frame->offset) & -(uintptr_t)LEAST_PAGE_BYTES;
    bool is_entry = index + 1 == stack->count || frame[1].module != frame->module;
    return mt_mark_of(base + frame->function_offset, is_entry);
}

/* Frames of one kind of library that follow each other. */
typedef struct {
    size_t end;
    mt_mark mark; /* the outermost, which tells what was asked for */
} run;

static run run_from(const mt_stack *stack, size_t start, mt_library_kind library)
{
    run found = {start, MT_MARK_NONE};
    for (; found.end < stack->count && library_of(&stack->frames[found.end]) == library;
         found.end++) {
        mt_mark mark = mark_at(stack, found.end);
        found.mark = mark ? mark : found.mark;
    }
    bool is_from_script =
        found.end < stack->count && stack->frames[found.end].flags & MT_FRAME_SCRIPT;
    if (found.mark == MT_MARK_TIMED_IDLE)
        found.mark = is_from_script ? MT_MARK_LOCK : MT_MARK_IDLE;
    return found;
}

static bool starts_thread(const mt_stack *stack, size_t index)
{
    return stack->reached_root && index < stack->count &&
           run_from(stack, index, MT_LIBRARY_SYSTEM).end == stack->count;
}

static mt_doing by_mark(mt_mark mark, mt_doing seen)
{
    if (mark == MT_MARK_IO)
        return seen == MT_DOING_PREEMPTED ? seen : MT_DOING_IO;
    return mark == MT_MARK_LOCK ? MT_DOING_LOCK : mark == MT_MARK_IDLE ? MT_DOING_IDLE : seen;
}

/* The application's function is not on the stack if it has ended by jumping to the C library. So a
 * pool's code waits only where it runs itself, or in the functions that waiting calls for. */
static bool pool_waits(run system, mt_doing seen)
{
    return system.end == 0 || system.mark == MT_MARK_IDLE || system.mark == MT_MARK_CLOCK ||
           (seen == MT_DOING_IDLE && system.mark != MT_MARK_LOCK);
}

static mt_doing in_openmp(const mt_stack *stack, run system, mt_doing seen)
{
    mt_mark asked = run_from(stack, system.end, MT_LIBRARY_OPENMP).mark;
    if (asked == MT_MARK_LOCK)
        return MT_DOING_LOCK;
    return asked != MT_MARK_WORK && pool_waits(system, seen) ? MT_DOING_IDLE
                                                             : by_mark(system.mark, seen);
}

/* A worker spins in the function that it was started with. */
static mt_doing in_blas(const mt_stack *stack, run system, mt_doing seen)
{
    bool is_pool =
        mark_at(stack, system.end) == MT_MARK_IDLE || starts_thread(stack, system.end + 1);
    return is_pool && pool_waits(system, seen) ? MT_DOING_IDLE : by_mark(system.mark, seen);
}

/* The runtime is mostly linked statically, and enters the driver by functions without names. The
 * driver's own threads wait for nothing that the application needs. */
static mt_doing in_gpu_library(const mt_stack *stack, run system, mt_doing seen)
{
    run gpu = run_from(stack, system.end, MT_LIBRARY_GPU);
    if (starts_thread(stack, gpu.end))
        return MT_DOING_IDLE;
    return gpu.mark == MT_MARK_WORK ? by_mark(system.mark, seen) : MT_DOING_GPU_WAIT;
}

static bool has_gpu_wait(const mt_stack *stack)
{
    for (size_t i = 0; i < stack->count; i++)
        if (mark_at(stack, i) == MT_MARK_GPU_WAIT)
            return true;
    return false;
}

mt_doing mt_waiting_judge(const mt_stack *stack, mt_doing seen)
{
    if (has_gpu_wait(stack))
        return MT_DOING_GPU_WAIT;
    run system = run_from(stack, 0, MT_LIBRARY_SYSTEM);
    switch (system.end < stack->count ? library_of(&stack->frames[system.end]) : MT_LIBRARY_OTHER) {
    case MT_LIBRARY_OPENMP:
        return in_openmp(stack, system, seen);
    case MT_LIBRARY_BLAS:
        return in_blas(stack, system, seen);
    case MT_LIBRARY_GPU:
        return in_gpu_library(stack, system, seen);
    default:
        return by_mark(system.mark, seen);
    }
}
