/* One thread's recorder, and the clock that it records by. */
#ifndef MT_RUNTIME_RECORDER_H
#define MT_RUNTIME_RECORDER_H

#include <stdatomic.h>

#include "base/inline.h"
#include "loader/process.h"
#include "trace/spool/slot.h"

#pragma GCC visibility push(hidden)

#define MT_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define MT_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Why the present call must end on the slow path. */
enum {
    MT_CALL_PAUSED = 1 << 0,
    MT_CALL_IN_UNION = 1 << 1,
    MT_CALL_DESCRIBES_POLLS = 1 << 2,
    MT_CALL_IN_SHIM = 1 << 3,
    MT_CALL_NESTED = 1 << 4,      /* a callback made it from inside another */
    MT_CALL_INTERRUPTED = 1 << 5, /* it is such another */
    MT_CALL_WRITES_BLOCK = 1 << 6,
};

/* Wrappers only pass it on. */
typedef struct mt_call {
    uint64_t *cursor, *limit; /* past `limit`, a call and an operation may no longer fit */
    uint64_t sum;             /* what the slot's becomes when the records so far are committed */
    mt_slot *slot;
    const void *frame; /* of the wrapper that the thread is in; NULL between calls */
    uint64_t start, end;
    uint64_t due, end_due; /* for readings; and for those or a path, at the end of a call */
    uint64_t mpi_ticks;
    uint64_t *polls; /* the record of the open run of polls, or NULL */
    uint64_t next_request;
    mt_site site;
    uint32_t special;
    bool is_first_at_site;
    const char *adoptable; /* the function whose C wrapper may take over this Fortran call */
    struct mt_thread *thread;
    struct mt_nesting *nesting; /* NULL until a callback makes a call */
    size_t depth;               /* how many calls are put aside there */
} mt_call;

extern atomic_uintptr_t mt_slow_path_flags; /* not 0 while every call must take the slow path */
extern uint64_t mt_first_ticks;

MT_INLINE uint64_t mt_now(void)
{
    return mt_clock_ticks() - mt_first_ticks;
}

/* Shows a reader the present call, with no operation yet. The slot must show none. */
MT_INLINE void mt_call_show(mt_call *call, uint32_t site, uint64_t start)
{
    mt_slot *slot = call->slot;
    slot->call_site = site;
    slot->awaited_count = 0;
    slot->call_start = start;
    mt_publish(&slot->call_sum, start + site);
}

/* There must be room for `count` words. */
MT_INLINE void mt_call_put_op(mt_call *call, mt_record_type type, const mt_op *op, size_t count)
{
    call->sum += mt_op_encode(call->cursor, type, op, count);
    call->cursor += count;
}

MT_INLINE void mt_call_commit(mt_call *call)
{
    mt_publish(&call->slot->sum, call->sum);
}

#pragma GCC visibility pop

#endif
