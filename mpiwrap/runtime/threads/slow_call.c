/* The calls that leave the fast path: a thread's first, nested, paused and Fortran ones. */
#include "runtime/threads/slow_call.h"

#include <string.h>

#include "runtime/spool/file.h"
#include "runtime/spool/stream.h"
#include "runtime/state.h"
#include "runtime/threads/threads.h"

atomic_uint mt_slow_path_flags = MT_SLOW_CLOSED;
uint64_t mt_first_ticks;

/* A Fortran call that began before there was anything to record it in. */
static _Thread_local struct {
    const char *function;
    const void *address, *frame;
} early;
static mt_call early_token;

static void enter_union(mt_call *call)
{
    call->special |= MT_CALL_IN_UNION;
    if (__atomic_fetch_add(&mt_header->inside, 1, __ATOMIC_RELAXED) == 0)
        __atomic_fetch_sub(&mt_header->union_ticks, call->start, __ATOMIC_RELAXED);
}

static void leave_union(mt_call *call, uint64_t end)
{
    if (call->special & MT_CALL_IN_UNION &&
        __atomic_sub_fetch(&mt_header->inside, 1, __ATOMIC_RELAXED) == 0)
        __atomic_fetch_add(&mt_header->union_ticks, end, __ATOMIC_RELAXED);
    call->special &= ~(uint32_t)MT_CALL_IN_UNION;
}

static void apply_flags(mt_call *call, unsigned flags)
{
    if (flags & MT_SLOW_PAUSED)
        call->special |= MT_CALL_PAUSED;
    else if (flags & MT_SLOW_UNION && mt_state == MT_STATE_RECORDING)
        enter_union(call);
}

/* A nested call is deeper in the stack. One that is not comes after an error handler has jumped or
 * thrown its way out of the earlier call. */
static bool is_nested(const mt_call *call, const void *frame)
{
    return call && call->frame && (uintptr_t)frame < (uintptr_t)call->frame;
}

mt_call *mt_call_begin_slowly(const char *function, const void *address, const void *frame)
{
    mt_call *call = mt_own_call;
    unsigned flags = mt_slow_path_flags;
    if (is_nested(call, frame)) {
        if (!call->adoptable || strcmp(call->adoptable, function) != 0)
            return NULL;
        call->adoptable = NULL;
        return call;
    }
    if (flags & MT_SLOW_CLOSED || (!call && !(call = mt_thread_become_caller())))
        return NULL;
    leave_union(call, call->start);
    call->special = 0;
    call->adoptable = NULL;
    mt_call_enter(call, function, address, frame);
    apply_flags(call, flags);
    return call;
}

void mt_call_end_slowly(mt_call *call)
{
    leave_union(call, call->end);
    if (call->special & MT_CALL_DESCRIBES_POLLS && call->polls) {
        call->slot->polls_awaited_count = call->slot->awaited_count;
        mt_publish(&call->slot->polls_start, call->polls[0] >> 8);
    }
    if (call->end >= call->due)
        mt_call_boundary(call, MT_BOUNDARY_EXIT);
    mt_stream_reserve(call, 0);
    /* The binding may make more calls of its own before it returns to the shim. */
    call->special &= MT_CALL_IN_SHIM;
    if (!call->special)
        call->frame = NULL;
}

mt_call *mt_call_shim_enter(const char *function, const void *address, const void *frame)
{
    if (is_nested(mt_own_call, frame))
        return NULL;
    mt_call *call = mt_call_begin(function, address, frame);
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
    if (call->adoptable)
        mt_call_finish(call);
    call->adoptable = NULL;
    call->frame = NULL;
    call->special = 0;
}

void mt_call_record_first(mt_call *call, const char *function, const void *address, uint64_t end)
{
    call->site = mt_site_find(function, early.function ? early.address : address);
    mt_stream_reserve(call, MT_CALL_WORDS);
    mt_call_encode(call->cursor, MT_RECORD_CALL, call->site, 1, end - 1);
    call->cursor += MT_CALL_WORDS;
    mt_stream_commit(call);
    call->frame = early.function ? early.frame : NULL;
}

void mt_call_restart(void)
{
    mt_call *call = mt_own_call;
    if (!call || !call->adoptable)
        return;
    leave_union(call, call->start);
    call->special &= ~(uint32_t)MT_CALL_PAUSED;
    call->start = mt_now();
    mt_publish(&call->slot->call_start, call->start);
    apply_flags(call, mt_slow_path_flags);
}
