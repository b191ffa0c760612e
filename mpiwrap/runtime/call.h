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
 * Begin gives NULL for a call made from inside another (by MPI or a callback), before MPI_Init,
 * after MPI_Finalize, in a forked child, and when nothing can be recorded. While paused it gives a
 * call as usual, and the runtime keeps only what later matching needs. */
#ifndef MT_RUNTIME_CALL_H
#define MT_RUNTIME_CALL_H

#include <stdatomic.h>

#include "loader/process.h"
#include "trace/spool/format.h"

#pragma GCC visibility push(hidden)

#define MT_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define MT_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define MT_INLINE static inline __attribute__((always_inline))

enum {
    MT_CALL_PAUSED = 1 << 0,
    MT_CALL_IN_UNION = 1 << 1,
    MT_CALL_DESCRIBES_POLLS = 1 << 2,
    MT_CALL_IN_SHIM = 1 << 3,
};

/* One thread's recorder. Wrappers only pass it on. */
typedef struct mt_call {
    uint64_t *cursor, *limit; /* past `limit`, a call and an operation may no longer fit */
    mt_slot *slot;
    const void *frame; /* of the wrapper that the thread is in; NULL between calls */
    uint64_t start, end, due;
    uint64_t mpi_ticks;
    uint64_t *polls; /* the record of the open run of polls, or NULL */
    uint64_t next_request;
    uint32_t site, special;
    const char *adoptable; /* the function whose C wrapper may take over this Fortran call */
    struct mt_thread *thread;
} mt_call;

typedef struct {
    const void *_Atomic address;
    const char *function;
    uint32_t site;
} mt_site_entry;

enum { MT_SITE_CACHE_BITS = 14, MT_POLLS_BEFORE_DESCRIBING = 2 };

extern atomic_uint mt_slow_path_flags; /* not 0 while every call must take the slow path */
extern uint64_t mt_first_ticks;
extern mt_site_entry mt_site_cache[1 << MT_SITE_CACHE_BITS];

uint32_t mt_site_find(const char *function, const void *address);
mt_call *mt_call_begin_slowly(const char *function, const void *address, const void *frame);
void mt_call_boundary(mt_call *call, mt_boundary boundary);
void mt_call_make_room(mt_call *call);
void mt_call_end_slowly(mt_call *call);
void mt_call_add_paused(mt_call *call, mt_record_type type, mt_op op);

MT_INLINE uint64_t mt_now(void)
{
    return mt_clock_ticks() - mt_first_ticks;
}

/* A reader may look at a slot at any moment, so what a store announces must come before it. */
MT_INLINE void mt_publish(uint64_t *field, uint64_t value)
{
    __atomic_store_n(field, value, __ATOMIC_RELEASE);
}

/* Field by field. An operation that is ever copied whole, if only on a rare path, is kept in
 * memory, where narrow stores and wide loads stall the processor. */
MT_INLINE mt_op mt_op_copy(const mt_op *op)
{
    return (mt_op){op->bytes_sent, op->bytes_received, op->sequence,
                   op->request,    op->comm,           op->peer,
                   op->tag,        op->flags,          op->kind};
}

MT_INLINE mt_site_entry *mt_site_entry_for(const void *address)
{
    return &mt_site_cache[(uint32_t)(uintptr_t)address * 0x9e3779b1U >> (32 - MT_SITE_CACHE_BITS)];
}

MT_INLINE void mt_call_enter(mt_call *call, const char *function, const void *address,
                             const void *frame)
{
    call->frame = frame;
    mt_site_entry *entry = mt_site_entry_for(address);
    bool cached = atomic_load_explicit(&entry->address, memory_order_acquire) == address &&
                  entry->function == function;
    call->site = MT_LIKELY(cached) ? entry->site : mt_site_find(function, address);
    call->slot->call_site = call->site;
    call->slot->awaited_count = 0;
    call->start = mt_now();
    if (MT_UNLIKELY(call->start >= call->due))
        mt_call_boundary(call, MT_BOUNDARY_ENTRY);
    mt_publish(&call->slot->call_start, call->start);
}

/* `function` is the C name, in static storage; `address` is where the application goes on. */
MT_INLINE mt_call *mt_call_begin(const char *function, const void *address, const void *frame)
{
    mt_call *call = mt_own_call;
    if (MT_UNLIKELY(!call || call->frame ||
                    atomic_load_explicit(&mt_slow_path_flags, memory_order_relaxed)))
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
    if (MT_LIKELY(index < MT_MAX_AWAITED))
        mt_op_encode(slot->awaited[index], op->request ? MT_RECORD_POST : MT_RECORD_DONE, op,
                     false);
    __atomic_store_n(&slot->awaited_count, index + 1, __ATOMIC_RELEASE);
}

MT_INLINE uint32_t mt_call_awaited(const mt_call *call)
{
    return call->slot->awaited_count;
}

/* Counts more operations, once MT_MAX_AWAITED are listed. */
MT_INLINE void mt_call_await_unlisted(mt_call *call, uint32_t count)
{
    __atomic_store_n(&call->slot->awaited_count, mt_call_awaited(call) + count, __ATOMIC_RELEASE);
}

/* Stops the call's clock, and returns its ticks. The thread may have moved to a core that lags. */
MT_INLINE uint64_t mt_call_stop_clock(mt_call *call)
{
    uint64_t now = mt_now();
    call->end = MT_LIKELY(now > call->start) ? now : call->start;
    return call->end - call->start;
}

MT_INLINE void mt_call_returned(mt_call *call)
{
    uint64_t ticks = mt_call_stop_clock(call);
    if (MT_UNLIKELY(call->special & MT_CALL_PAUSED))
        return;
    mt_call_encode(call->cursor, MT_RECORD_CALL, call->site, call->start, ticks);
    call->cursor += MT_CALL_WORDS;
    __atomic_store_n(&call->mpi_ticks, call->mpi_ticks + ticks, __ATOMIC_RELAXED);
    call->polls = NULL;
}

MT_INLINE void mt_call_add(mt_call *call, mt_record_type type, const mt_op *op)
{
    if (MT_UNLIKELY(call->cursor > call->limit))
        mt_call_make_room(call);
    if (MT_UNLIKELY((call->special & MT_CALL_PAUSED) | (op->flags & MT_OP_PAUSED)))
        mt_call_add_paused(call, type, mt_op_copy(op));
    else
        call->cursor += mt_op_encode(call->cursor, type, op, false);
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
    op->request = call->next_request | call->site;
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
    mt_slot *slot = call->slot;
    mt_publish(&slot->used, (uint64_t)(call->cursor - slot->words));
    mt_publish(&slot->call_start, 0);
    if (MT_UNLIKELY(call->end >= call->due || call->cursor > call->limit || call->special))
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
    uint64_t ticks = mt_call_stop_clock(call), *run = call->polls;
    if (MT_UNLIKELY(call->special & MT_CALL_PAUSED))
        return false;
    __atomic_store_n(&call->mpi_ticks, call->mpi_ticks + ticks, __ATOMIC_RELAXED);
    if (MT_UNLIKELY(!run || mt_call_site(run) != call->site)) {
        run = call->polls = call->cursor;
        call->cursor += MT_POLLS_WORDS;
        mt_call_encode(run, MT_RECORD_POLLS, call->site, call->start, 0);
        run[2] = 0;
    }
    run[3] = call->end;
    run[1] += ticks << MT_DURATION_SHIFT;
    if (MT_LIKELY(++run[2] != MT_POLLS_BEFORE_DESCRIBING))
        return false;
    call->special |= MT_CALL_DESCRIBES_POLLS;
    return true;
}

/* For a Fortran entry point, around its call into the binding. `function` is the C name. If the
 * binding calls that function's C wrapper, the wrapper takes the call over, with the Fortran call
 * site; other C wrappers see a nested call. If it does not, leave records the time alone. */
mt_call *mt_call_shim_enter(const char *function, const void *address, const void *frame);
void mt_call_shim_leave(mt_call *call);

#pragma GCC visibility pop

#endif
