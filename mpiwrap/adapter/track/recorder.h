/* The runtime's hot path for wrappers that must follow handles even in a call that is not recorded,
 * such as one from an attribute callback. Every `call` here may be NULL. */
#ifndef MT_ADAPTER_TRACK_RECORDER_H
#define MT_ADAPTER_TRACK_RECORDER_H

#include "adapter/mpi_api.h"
#include "runtime/call.h"
#include "runtime/state.h"

#pragma GCC visibility push(hidden)

extern bool mt_tracking; /* from the start of a recording until MPI has been finalized */
extern bool mt_threaded; /* several threads may be in MPI at once */

/* Once the program has an error handler or a generalized request, its code may run inside any call
 * on requests, post others there, and throw or jump out. */
extern atomic_bool mt_expects_callbacks;

MT_INLINE bool mt_has_callbacks(void)
{
    return atomic_load_explicit(&mt_expects_callbacks, memory_order_relaxed);
}

void mt_expect_callbacks(void);
void mt_expect_error_handler(MPI_Errhandler handler);

/* For the calls that programs make most: every inline function is copied into the wrapper. */
#define MT_FAST __attribute__((flatten))

/* All of such a wrapper's cases, for the few that its fast path leaves. */
#define MT_GENERAL static __attribute__((noinline))

/* For the calls that are not worth an inlined copy of the hot path. */
mt_call *mt_plain_begin(const char *function, const void *address, const void *frame);
void mt_plain_finish(mt_call *call);

#define MT_PLAIN_BEGIN()                                                                           \
    mt_plain_begin(__func__, __builtin_return_address(0), __builtin_dwarf_cfa())

/* An operation of a call that is not recorded. A message still holds its place in its channel.
 * Returns the operation as posted. */
mt_op mt_record_unseen(mt_record_type type, mt_op op);

MT_INLINE bool mt_record_is_off(const mt_call *call)
{
    return MT_UNLIKELY(!call) && !mt_tracking;
}

/* While the recorder rests, a call that makes and frees no handle but a request is not followed. */
MT_INLINE bool mt_record_rests(const mt_call *call)
{
    return MT_UNLIKELY(!call) && mt_slow_path_flags & MT_SLOW_RESTING;
}

static inline void mt_record_await(mt_call *call, const mt_op *op)
{
    if (MT_LIKELY(call) && op->kind != MT_OP_NONE)
        mt_call_await(call, op);
}

static inline void mt_record_returned(mt_call *call)
{
    if (MT_LIKELY(call))
        mt_call_returned(call);
}

/* In place of mt_record_returned; see mt_call_polled. */
MT_INLINE bool mt_record_polled(mt_call *call)
{
    return MT_LIKELY(call) && MT_UNLIKELY(mt_call_polled(call));
}

static inline void mt_record_op(mt_call *call, mt_record_type type, mt_op *op)
{
    if (MT_UNLIKELY(!call))
        *op = mt_record_unseen(type, mt_op_copy(op));
    else if (type == MT_RECORD_POST)
        mt_call_post(call, op);
    else
        mt_call_add(call, type, op);
}

static inline void mt_record_end(mt_call *call)
{
    if (MT_LIKELY(call))
        mt_call_end(call);
}

void mt_record_lacks_memory(void);

#pragma GCC visibility pop

#endif
