#include "runtime/calls/slow_call.h"

#include <string.h>

#include "runtime/calls/nesting.h"
#include "runtime/calls/overlap.h"
#include "runtime/calls/paths.h"
#include "runtime/calls/pause.h"
#include "runtime/calls/steps.h"
#include "runtime/section.h"
#include "runtime/spool/stream.h"
#include "runtime/threads/own.h"

/* A Fortran call that began before there was anything to record it in. */
static _Thread_local struct {
    const char *function;
    const void *address, *frame;
} early;
static mt_call early_token;

static mt_call *begin(const char *function, const void *address, const void *frame)
{
    mt_call *call = mt_own_call;
    if (mt_slow_path_flags & MT_SLOW_CLOSED)
        return NULL;
    if (!call && (mt_section_is_open() || !(call = mt_thread_become_caller())))
        return NULL;
    if (call->frame && !mt_nesting_make_way(call, address, frame))
        return NULL;
    call->special = call->depth ? MT_CALL_NESTED : 0;
    call->adoptable = NULL;
    mt_call_enter(call, function, address, frame);
    mt_call_apply_flags(call);
    return call;
}

mt_call *mt_call_begin_slowly(const char *function, const void *address, const void *frame)
{
    mt_call *call = mt_own_call;
    if (!call || !call->adoptable || (uintptr_t)frame >= (uintptr_t)call->frame ||
        (call->adoptable != function && strcmp(call->adoptable, function) != 0))
        return begin(function, address, frame);
    call->adoptable = NULL;
    return call;
}

void mt_call_add_slowly(mt_call *call, mt_record_type type, mt_op op)
{
    if (call->special & MT_CALL_PAUSED || op.flags & MT_OP_PAUSED) {
        mt_call_add_paused(call, type, op);
        return;
    }
    op.flags |= type == MT_RECORD_DONE ? MT_OP_INTERRUPTED : 0;
    mt_call_put_op(call, type, &op, mt_op_length(type, &op, false));
}

static void leave(mt_call *call)
{
    bool is_nested = call->special & MT_CALL_NESTED;
    call->adoptable = NULL;
    call->frame = NULL;
    call->special = 0;
    if (is_nested)
        mt_nesting_resume(call);
}

void mt_call_end_slowly(mt_call *call)
{
    mt_call_leave_union(call, call->end);
    if (call->special & MT_CALL_DESCRIBES_POLLS && call->polls)
        mt_slot_describe_polls(call->slot, call->polls[0] >> 8);
    if (call->end >= call->due)
        mt_call_boundary(call, MT_BOUNDARY_EXIT);
    uint64_t path_due = mt_paths_follow(call);
    call->end_due = path_due < call->due ? path_due : call->due;
    if (call->special & MT_CALL_WRITES_BLOCK)
        mt_call_make_room(call);
    mt_stream_reserve(call, 0);
    /* The binding may make more calls of its own before it returns to the shim. */
    call->special &= MT_CALL_IN_SHIM | MT_CALL_NESTED;
    if (!(call->special & MT_CALL_IN_SHIM))
        leave(call);
}

mt_call *mt_call_shim_enter(const char *function, const void *address, const void *frame)
{
    mt_call *call = begin(function, address, frame);
    if (call) {
        call->adoptable = function;
        call->special |= MT_CALL_IN_SHIM;
    } else if (mt_state == MT_STATE_IDLE && !early.function) {
        early.function = function;
        early.address = address;
        early.frame = frame;
        return &early_token;
    }
    return call;
}

void mt_call_shim_leave(mt_call *call)
{
    if (call == &early_token) {
        early.function = NULL;
        call = mt_own_call;
    }
    if (!call)
        return;
    if (call->adoptable) {
        mt_call_returned(call);
        mt_call_close(call);
        mt_call_end_slowly(call);
    }
    leave(call);
}

void mt_call_record_first(mt_call *call, const char *function, const void *address, uint64_t end)
{
    call->site = mt_site_find(function, early.function ? early.address : address);
    mt_stream_reserve(call, MT_CALL_WORDS);
    call->sum += mt_call_encode(call->cursor, MT_RECORD_CALL, &call->site, 1, end - 1);
    call->cursor += MT_CALL_WORDS;
    call->mpi_ticks = end - 1;
    mt_call_commit(call);
    call->frame = early.function ? early.frame : NULL;
}

void mt_call_restart_clock(mt_call *call)
{
    mt_slot *slot = call->slot;
    uint64_t rest = slot->call_sum - slot->call_start;
    mt_call_leave_union(call, call->start);
    call->special &= ~(uint32_t)MT_CALL_PAUSED;
    mt_withdraw(&slot->call_sum);
    slot->call_start = call->start = mt_now();
    mt_publish(&slot->call_sum, rest + call->start);
    mt_call_apply_flags(call);
}

void mt_call_restart(void)
{
    if (mt_own_call && mt_own_call->adoptable)
        mt_call_restart_clock(mt_own_call);
}
