/* Totals cannot tell afterwards which calls of several threads overlapped. So where there is no
 * timeline, the threads keep the time in which any of them is in MPI. */
#ifndef MT_RUNTIME_CALLS_OVERLAP_H
#define MT_RUNTIME_CALLS_OVERLAP_H

#include "runtime/spool/file.h"
#include "runtime/state.h"

/* Gives a call that begins at call->start what the process's state asks of it. */
static inline void mt_call_apply_flags(mt_call *call)
{
    uintptr_t flags = mt_slow_path_flags;
    if (flags & MT_SLOW_PAUSED) {
        call->special |= MT_CALL_PAUSED;
    } else if (flags & MT_SLOW_UNION && mt_state == MT_STATE_RECORDING) {
        call->special |= MT_CALL_IN_UNION;
        if (mt_checked_add(&mt_header->inside, 1) == 0)
            mt_checked_add(&mt_header->union_ticks, -call->start);
    }
}

static inline void mt_call_leave_union(mt_call *call, uint64_t end)
{
    if (call->special & MT_CALL_IN_UNION && mt_checked_add(&mt_header->inside, UINT64_MAX) == 1)
        mt_checked_add(&mt_header->union_ticks, end);
    call->special &= ~(uint32_t)MT_CALL_IN_UNION;
}

#endif
