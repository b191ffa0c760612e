/* The hot path: how a wrapper records a call. Inline, with no system call, lock or allocation.
 *
 *     mt_call *call = MT_CALL_BEGIN();
 *     if (!call)
 *         return PMPI_Send(...);
 *     mt_call_await(call, &op);        what a hung rank will show
 *     int result = PMPI_Send(...);
 *     mt_call_returned(call);
 *     mt_call_done(call, &op);         any number of done, post and complete
 *     mt_call_end(call);
 *
 * Begin gives NULL for a call that MPI or a signal handler makes from inside another, before
 * MPI_Init, after MPI_Finalize, in a forked child, and when nothing can be recorded. While paused
 * it gives a call as usual, and the runtime keeps only what later matching needs. */
#ifndef MT_RUNTIME_CALL_H
#define MT_RUNTIME_CALL_H

#include "runtime/calls/pause.h"
#include "runtime/calls/slow_call.h"
#include "runtime/calls/steps.h"
#include "runtime/spool/stream.h"

enum { MT_POLLS_BEFORE_DESCRIBING = 2 };

/* Field by field. An operation that is ever copied whole, if only on a rare path, is kept in
 * memory, where narrow stores and wide loads stall the processor. */
MT_INLINE mt_op mt_op_copy(const mt_op *op)
{
    return (mt_op){op->bytes_sent, op->bytes_received, op->sequence,
                   op->request,    op->comm,           op->peer,
                   op->tag,        op->flags,          op->kind};
}

/* `function` is the C name, in static storage; `address` is where the application goes on. */
MT_INLINE mt_call *mt_call_begin(const char *function, const void *address, const void *frame)
{
    mt_call *call = mt_own_call;
    if (MT_UNLIKELY(!call || (atomic_load_explicit(&mt_slow_path_flags, memory_order_relaxed) |
                              (uintptr_t)call->frame)))
        return mt_call_begin_slowly(function, address, frame);
    mt_call_enter(call, function, address, frame);
    return call;
}

/* In the function that the application calls. */
#define MT_CALL_BEGIN() mt_call_begin(__func__, __builtin_return_address(0), __builtin_dwarf_cfa())

/* Before a call that may block: an operation that it will perform, or a posted one that it waits
 * for. For a receive, bytes_received is the room in the buffer, or 0. */
MT_INLINE void mt_call_await(mt_call *call, const mt_op *op)
{
    mt_slot *slot = call->slot;
    uint32_t index = slot->awaited_count;
    mt_record_type type = op->request ? MT_RECORD_POST : MT_RECORD_DONE;
    uint64_t sum = MT_AWAITED_WEIGHT;
    if (MT_LIKELY(index < MT_MAX_AWAITED))
        sum += mt_op_encode(slot->awaited[index], type, op, mt_op_length(type, op, false));
    __atomic_store_n(&slot->awaited_count, index + 1, __ATOMIC_RELEASE);
    mt_publish(&slot->call_sum, slot->call_sum + sum);
}

MT_INLINE uint32_t mt_call_awaited(const mt_call *call)
{
    return call->slot->awaited_count;
}

/* Counts more operations, once MT_MAX_AWAITED are listed. */
MT_INLINE void mt_call_await_unlisted(mt_call *call, uint32_t count)
{
    mt_slot *slot = call->slot;
    __atomic_store_n(&slot->awaited_count, mt_call_awaited(call) + count, __ATOMIC_RELEASE);
    mt_publish(&slot->call_sum, slot->call_sum + (uint64_t)count * MT_AWAITED_WEIGHT);
}

MT_INLINE void mt_call_add(mt_call *call, mt_record_type type, const mt_op *op)
{
    if (MT_UNLIKELY(call->cursor > call->limit))
        mt_call_make_room(call);
    if (MT_UNLIKELY((call->special & (MT_CALL_PAUSED | MT_CALL_INTERRUPTED)) |
                    (op->flags & MT_OP_PAUSED)))
        mt_call_add_slowly(call, type, mt_op_copy(op));
    else
        mt_call_put_op(call, type, op, mt_op_length(type, op, false));
}

/* An operation that began and ended in this call, with its real source, tag and size. */
MT_INLINE void mt_call_done(mt_call *call, const mt_op *op)
{
    mt_call_add(call, MT_RECORD_DONE, op);
}

/* An operation that goes on after this call. Keep `op` as this leaves it, for mt_call_await and
 * mt_call_complete. A persistent request is posted anew at each start. */
MT_INLINE void mt_call_post(mt_call *call, mt_op *op)
{
    call->next_request += (uint64_t)MT_MAX_SLOTS * MT_MAX_SITES;
    op->request = call->next_request | call->site.id;
    op->flags = (op->flags & ~MT_OP_PAUSED) | (call->special & MT_CALL_PAUSED ? MT_OP_PAUSED : 0);
    mt_call_add(call, MT_RECORD_POST, op);
}

/* The end of a posted operation, on any thread: with its real source, tag and received size, or
 * with MT_OP_CANCELLED, MT_OP_FREED or MT_OP_FAILED added. */
MT_INLINE void mt_call_complete(mt_call *call, const mt_op *op)
{
    mt_call_add(call, MT_RECORD_COMPLETE, op);
}

MT_INLINE void mt_call_end(mt_call *call)
{
    mt_call_close(call);
    if (MT_UNLIKELY(call->end >= call->end_due || call->cursor > call->limit || call->special))
        mt_call_end_slowly(call);
    else
        call->frame = NULL;
}

/* For a call without operations. */
MT_INLINE void mt_call_finish(mt_call *call)
{
    mt_call_returned(call);
    mt_call_end(call);
}

/* In place of mt_call_returned, after a Test or Iprobe that found nothing. Now and then it returns
 * true: then say with mt_call_await what is being polled for. End with mt_call_end either way. */
MT_INLINE bool mt_call_polled(mt_call *call)
{
    uint64_t ticks = mt_call_stop_clock(call);
    if (MT_UNLIKELY(call->special & MT_CALL_PAUSED))
        return false;
    __atomic_store_n(&call->mpi_ticks, call->mpi_ticks + ticks, __ATOMIC_RELAXED);
    uint64_t *run = mt_call_run(call, call->start);
    mt_run_add(run, ticks, call->end);
    if (MT_LIKELY(run[2] != MT_POLLS_BEFORE_DESCRIBING))
        return false;
    call->special |= MT_CALL_DESCRIBES_POLLS;
    return true;
}

#endif
