/* Brackets the runtime's slow work on an application's thread. Inside, the thread cannot be
 * cancelled while it holds a lock of ours, and arithmetic does not trap; afterwards errno and the
 * floating-point flags are as they were. Sections nest. */
#ifndef MT_RUNTIME_SECTION_H
#define MT_RUNTIME_SECTION_H

#include "runtime/recorder.h"

void mt_section_enter(void);

/* The outermost section's time counts as the tool's, if there is a `call` to charge. */
void mt_section_leave(mt_call *call);

/* The time of the outermost section so far, which then starts again, for a later mt_tool_charge. */
uint64_t mt_section_take_ticks(void);

/* Counts time as the tool's, while the wall time runs. `call` is this thread's own, or borrowed. */
void mt_tool_charge(mt_call *call, uint64_t ticks);

/* For a section that records between calls, through the thread's own recorder: a signal handler's
 * MPI call then takes the slow path, and is refused. Release it before the section ends. */
static inline mt_call *mt_own_call_hold(void)
{
    mt_call *call = mt_own_call;
    if (!call || call->frame)
        return NULL;
    call->frame = call;
    atomic_signal_fence(memory_order_seq_cst);
    return call;
}

static inline void mt_own_call_release(mt_call *held)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (held)
        held->frame = NULL;
}

/* True in a signal handler that has interrupted a section, which must then take no lock. */
bool mt_section_is_open(void);

#endif
