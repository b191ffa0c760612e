#include "runtime/calls/paths.h"

#include <pthread.h>
#include <string.h>

#include "runtime/calls/sites.h"
#include "runtime/section.h"
#include "runtime/state.h"
#include "runtime/unwind/unwind.h"

/* Following a path takes some 10 us. A very long call is worth that whatever has been spent. */
enum { LONG_NS = 200000, VERY_LONG_NS = 10000000, RUN_PER_COST = 2000, ALLOWANCE_NS = 1000000 };

static mt_path_taker *_Atomic taker;
static uint64_t long_ticks, very_long_ticks, start_allowance;
static _Atomic uint64_t spent_ticks;

void mt_paths_start(mt_path_taker *take)
{
    long_ticks = mt_ticks_in(LONG_NS);
    very_long_ticks = mt_ticks_in(VERY_LONG_NS);
    start_allowance = mt_ticks_in(ALLOWANCE_NS);
    taker = take;
}

static const mt_frame *script_frame_from(const mt_stack *stack, size_t first)
{
    for (size_t i = first; i < stack->count; i++)
        if (stack->frames[i].flags & MT_FRAME_SCRIPT)
            return &stack->frames[i];
    return NULL;
}

bool mt_path_of_sample(mt_stack *stack, int32_t *site)
{
    for (size_t i = 0; i < stack->count; i++) {
        const mt_frame *caller = &stack->frames[i];
        const mt_frame *script = caller->calls_tool ? script_frame_from(stack, i) : NULL;
        mt_found_site found;
        if (!caller->calls_tool || !mt_site_at(caller->address, script, &found))
            continue;
        caller = found.is_scripts ? script : caller;
        stack->count -= (size_t)(caller - stack->frames);
        memmove(stack->frames, caller, stack->count * sizeof *caller);
        stack->frames[0].calls_tool &= !found.reads_clock;
        *site = found.reads_clock ? MT_NO_SITE : found.id;
        return !found.reads_clock;
    }
    return false;
}

/* A thread's own stack may be too small for a path. */
static void follow(mt_call *call, mt_path_taker *take)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static mt_stack path;
    mt_section_enter();
    pthread_mutex_lock(&lock);
    int32_t site;
    if (mt_unwind_here(&path)) {
        mt_path_of_sample(&path, &site);
        take(call, &path);
    }
    pthread_mutex_unlock(&lock);
    mt_section_leave(call);
}

uint64_t mt_paths_follow(mt_call *call)
{
    mt_path_taker *take = taker;
    if (!take)
        return UINT64_MAX;
    uint64_t ticks = call->end - call->start;
    bool is_first = call->is_first_at_site;
    bool is_wanted =
        is_first || ticks >= very_long_ticks ||
        (ticks >= long_ticks && spent_ticks < start_allowance + call->end / RUN_PER_COST);
    if (is_wanted && mt_state == MT_STATE_RECORDING && !(call->special & MT_CALL_PAUSED) &&
        !mt_section_is_open()) {
        uint64_t before = mt_now();
        call->is_first_at_site = false;
        follow(call, take);
        /* One that was preempted counts as no more than a slow one. */
        uint64_t cost = mt_now() - before;
        spent_ticks += is_first ? 0 : cost < long_ticks ? cost : long_ticks;
    }
    return call->end + long_ticks;
}
