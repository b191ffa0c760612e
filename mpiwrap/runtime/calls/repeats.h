/* A program that reads MPI's clock again and again is spinning or timing its own work. Such a call
 * is only counted, and its time stays the caller's. */
#ifndef MT_RUNTIME_CALLS_REPEATS_H
#define MT_RUNTIME_CALLS_REPEATS_H

#include "runtime/calls/steps.h"
#include "runtime/spool/stream.h"
#include "runtime/state.h"

/* Counts the call, if the thread's previous one came from the same site. Else it is for the caller
 * to record. The arguments are mt_call_begin's. */
MT_INLINE bool mt_call_count_repeat(const char *function, const void *address, const void *frame)
{
    mt_call *call = mt_own_call;
    uintptr_t flags = atomic_load_explicit(&mt_slow_path_flags, memory_order_relaxed);
    if (!call || call->frame || flags & ~(uintptr_t)MT_SLOW_UNION)
        return false;
    call->frame = frame;
    bool is_repeat = mt_site_for(function, address).id == call->site.id;
    if (is_repeat) {
        mt_run_add(mt_call_run(call, call->end), 0, MT_RUN_OF_REPEATS);
        mt_call_commit(call);
        if (MT_UNLIKELY(call->cursor > call->limit))
            mt_call_make_room(call);
    }
    atomic_signal_fence(memory_order_seq_cst);
    call->frame = NULL;
    return is_repeat;
}

#endif
