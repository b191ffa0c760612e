/* The steps of recording a call that the fast path and the slow one share. */
#ifndef MT_RUNTIME_CALLS_STEPS_H
#define MT_RUNTIME_CALLS_STEPS_H

#include "runtime/calls/sampling.h"
#include "runtime/calls/sites.h"

MT_INLINE mt_site mt_site_for(const char *function, const void *address)
{
    mt_site_entry *entry = mt_site_entry_for(address);
    if (MT_LIKELY(atomic_load_explicit(&entry->address, memory_order_acquire) == address) &&
        MT_LIKELY(entry->function == function))
        return (mt_site){.whole = entry->site.whole};
    return mt_site_find(function, address);
}

MT_INLINE void mt_call_enter(mt_call *call, const char *function, const void *address,
                             const void *frame)
{
    call->frame = frame;
    call->site.whole = mt_site_for(function, address).whole;
    call->start = mt_now();
    if (MT_UNLIKELY(call->start >= call->due))
        mt_call_boundary(call, MT_BOUNDARY_ENTRY);
    mt_call_show(call, call->site.id, call->start);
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
    call->sum += mt_call_encode(call->cursor, MT_RECORD_CALL, &call->site, call->start, ticks);
    call->cursor += MT_CALL_WORDS;
    __atomic_store_n(&call->mpi_ticks, call->mpi_ticks + ticks, __ATOMIC_RELAXED);
    call->polls = NULL;
}

/* The record of a run of calls from the present site, which starts at `start` unless it is open. */
MT_INLINE uint64_t *mt_call_run(mt_call *call, uint64_t start)
{
    uint64_t *run = call->polls;
    if (MT_UNLIKELY(!run || mt_call_site(run) != call->site.id)) {
        run = call->polls = call->cursor;
        call->cursor += MT_POLLS_WORDS;
        mt_call_encode(run, MT_RECORD_POLLS, &call->site, start, 0);
        run[2] = 0;
        call->sum += run[0];
    }
    return run;
}

MT_INLINE void mt_run_add(uint64_t *run, uint64_t ticks, uint64_t end)
{
    mt_withdraw(&run[MT_POLLS_WORDS - 1]);
    run[1] += ticks << MT_DURATION_SHIFT;
    run[2]++;
    run[3] = end;
    mt_publish(&run[MT_POLLS_WORDS - 1], mt_polls_check(run));
}

/* Commits the call's records, and shows that it is over. */
MT_INLINE void mt_call_close(mt_call *call)
{
    mt_slot *slot = call->slot;
    mt_publish(&slot->sum, call->sum);
    mt_publish(&slot->call_sum, MT_SLOT_IDLE);
    atomic_signal_fence(memory_order_seq_cst);
}

#endif
