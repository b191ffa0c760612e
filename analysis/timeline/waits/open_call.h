/* The call whose dependencies the sweep is reading, and the waits that they add up to. */
#ifndef MT_TIMELINE_WAITS_OPEN_CALL_H
#define MT_TIMELINE_WAITS_OPEN_CALL_H

#include "timeline/replay/replay.h"
#include "timeline/waits/dependency.h"
#include "timeline/waits/need.h"
#include "timeline/waits/outcome.h"

typedef struct {
    mt_cause cause; /* the latest so far */
    mt_wait_kind kind;
} mt_awaited;

typedef struct {
    int32_t rank;
    int64_t end; /* a moment, or MT_NO_MOMENT */
    bool was_deferred, meets_all;
    uint32_t met_slots;
    int64_t start_ns, end_ns, compute_ns;
    mt_interval polls;
    /* It waits for data or a lock first, and only after that for those who must take its own. */
    mt_awaited giver, taker;
    mt_ideal_time ideal_end;
    mt_replayed_call replayed;
} mt_open_call;

static inline void mt_open_call_begin(mt_open_call *call, const mt_dependency *row,
                                      int64_t start_ns, int64_t end_ns)
{
    call->end = row->moment;
    call->was_deferred = call->meets_all = false;
    call->met_slots = 0;
    call->giver.cause.time_ns = call->taker.cause.time_ns = INT64_MIN;
    call->ideal_end.ns = INT64_MIN;
    call->start_ns = start_ns;
    call->end_ns = end_ns;
    call->compute_ns = row->compute_ns;
    call->polls = (mt_interval){start_ns, start_ns, 0};
    call->replayed.end = row->moment;
    call->replayed.ready_ns = 0;
    call->replayed.last_byte_ns = 0;
    call->replayed.is_collective = false;
    mt_variants_clear(&call->replayed.needed);
}

static inline bool mt_open_call_covers(const mt_open_call *call, int64_t time_ns)
{
    return time_ns > call->polls.start_ns && time_ns <= call->end_ns;
}

/* `awaited` is the call's giver or taker. */
static inline void mt_open_call_depend(mt_open_call *call, mt_cause cause, mt_ideal_time ideal,
                                       mt_awaited *awaited, mt_wait_kind kind)
{
    if (ideal.ns > call->ideal_end.ns)
        call->ideal_end = ideal;
    if (cause.time_ns > call->end_ns) { /* what the clocks' fit could not mend */
        cause.moment -= mt_moment_at(MIN(cause.time_ns - call->end_ns, mt_moment_ns(cause.moment)));
        cause.time_ns = call->end_ns;
    }
    call->replayed.ready_ns = MAX(call->replayed.ready_ns, cause.time_ns);
    call->met_slots |= UINT32_C(1) << mt_meeting_slot(cause.rank);
    if (cause.rank != call->rank && cause.time_ns > awaited->cause.time_ns)
        *awaited = (mt_awaited){cause, kind};
}

/* How long the call, with the polls before it, had been waiting by then. */
static inline int64_t mt_open_call_waited_ns(const mt_open_call *call, int64_t time_ns)
{
    const mt_interval *polls = &call->polls;
    if (time_ns <= polls->start_ns)
        return 0;
    if (time_ns >= polls->end_ns)
        return polls->wait_ns + MAX(time_ns - call->start_ns, 0);
    return (int64_t)((__int128)polls->wait_ns * (time_ns - polls->start_ns) /
                     (polls->end_ns - polls->start_ns));
}

static inline void mt_open_call_describe(const mt_open_call *call, int64_t start_ns,
                                         const mt_awaited *awaited, mt_outcome *outcome)
{
    int64_t end_ns = awaited->cause.time_ns;
    outcome->end = call->end;
    outcome->rank = call->rank;
    outcome->compute_ns = call->compute_ns;
    outcome->cause_rank = -1;
    outcome->met_slots = 0;
    outcome->meets_all = false;
    if (end_ns <= start_ns)
        return;
    outcome->cause_rank = awaited->cause.rank;
    outcome->cause_start = awaited->cause.moment;
    outcome->kind = awaited->kind;
    outcome->wait = (mt_interval){start_ns, end_ns,
                                  mt_open_call_waited_ns(call, end_ns) -
                                      mt_open_call_waited_ns(call, start_ns)};
}

/* Writes one outcome or two, and returns their end. */
static inline mt_outcome *mt_open_call_outcomes(const mt_open_call *call, mt_outcome *out)
{
    int64_t given_ns = MAX(call->polls.start_ns, call->giver.cause.time_ns);
    mt_open_call_describe(call, call->polls.start_ns, &call->giver, out);
    if (call->taker.cause.time_ns > given_ns)
        mt_open_call_describe(call, given_ns, &call->taker, ++out);
    out->met_slots = call->met_slots;
    out->meets_all = call->meets_all;
    return out + 1;
}

#endif
