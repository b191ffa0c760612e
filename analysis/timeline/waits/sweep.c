#include "timeline/waits/sweep.h"

#include "timeline/engine/shuffle_reader.h"
#include "timeline/waits/open_call.h"

enum { SLACKS_IN_A_DEFERRED_LOCK = 8 };

typedef struct mt_swept_rank {
    mt_node_clock clock;
    mt_lags *lags;
    mt_shuffle_reader rows;
    const mt_dependency *next;
    mt_open_call call;
} swept_rank;

static inline int64_t time_of(const swept_rank *own, int64_t moment)
{
    return mt_job_time_ns(&own->clock, mt_moment_ns(moment));
}

/* The start of a call, as others may need it. */
static inline void find_arrival(const mt_sweep *sweep, const swept_rank *own,
                                const mt_dependency *row, int64_t time_ns, mt_arrival *arrival)
{
    arrival->cause = (mt_cause){own->call.rank, time_ns, row->moment};
    arrival->ideal_ns = mt_ideal_next_start_ns(own->lags, row->compute_ns);
    mt_variants_delay(&arrival->replayed,
                      mt_replay_shifts(sweep->replay, own->call.rank, row->moment),
                      (double)time_ns);
}

/* `latency_ns` is what the scenario adds on the way. */
static inline void depend_on(mt_open_call *call, const mt_arrival *arrival, mt_awaited *awaited,
                             mt_wait_kind kind, double latency_ns)
{
    double early_ns = (double)MAX(arrival->cause.time_ns - call->end_ns, 0);
    double *needed_ns = &call->replayed.needed.ns[MT_IN_SCENARIO];
    mt_variants_include(&call->replayed.needed, &arrival->replayed, -early_ns);
    if (latency_ns > 0)
        *needed_ns = MAX(*needed_ns, arrival->replayed.ns[MT_IN_SCENARIO] - early_ns + latency_ns);
    mt_open_call_depend(call, arrival->cause, (mt_ideal_time){arrival->ideal_ns, false}, awaited,
                        kind);
}

/* Makes the call wait for the scenario's network. The peer's call starts at peer_ns there. A
 * synchronous send needs its message to get there, and the answer to come back. */
static void cross_network(const mt_sweep *sweep, mt_open_call *call, const mt_dependency *row,
                          double peer_ns)
{
    mt_replay *replay = sweep->replay;
    double posted_ns = 0, latency_ns = (double)replay->scenario.latency_ns;
    double *needed_ns = &call->replayed.needed.ns[MT_IN_SCENARIO];
    if (row->is_blocking)
        posted_ns = (double)call->start_ns +
                    mt_replay_shifts(replay, call->rank, call->end)->ns[MT_IN_SCENARIO];
    if (row->type == MT_DEPENDENCY_SENDER)
        mt_replay_deliver(replay, call->rank, peer_ns, posted_ns, row->peer_call.bytes,
                          &call->replayed);
    else if (row->type == MT_DEPENDENCY_SYNCHRONOUS_RECEIVER)
        *needed_ns = MAX(*needed_ns, MAX(peer_ns, posted_ns + latency_ns) + latency_ns);
}

static inline void replay_peer_call(const mt_sweep *sweep, mt_open_call *call,
                                    const mt_dependency *row, mt_cause cause)
{
    double time_ns = (double)MIN(cause.time_ns, call->end_ns);
    const mt_variants *shifts = mt_replay_shifts(sweep->replay, cause.rank, cause.moment);
    mt_variants_include(&call->replayed.needed, shifts, time_ns);
    if (sweep->ranks->input->scenario)
        cross_network(sweep, call, row, time_ns + shifts->ns[MT_IN_SCENARIO]);
}

static inline void take_peer_call(const mt_sweep *sweep, mt_open_call *call,
                                  const mt_dependency *row)
{
    const swept_rank *peer = &sweep->swept[row->peer];
    mt_cause cause = {row->peer, time_of(peer, row->peer_call.start), row->peer_call.start};
    if (row->type == MT_DEPENDENCY_RECEIVER && !mt_open_call_covers(call, cause.time_ns))
        return;
    mt_ideal_time ideal = mt_ideal_start(peer->lags, cause.moment, row->peer_call.compute_ns);
    replay_peer_call(sweep, call, row, cause);
    if (row->type == MT_DEPENDENCY_SENDER)
        mt_open_call_depend(call, cause, ideal, &call->giver, MT_WAIT_LATE_SENDER);
    else
        mt_open_call_depend(call, cause, ideal, &call->taker,
                            row->type == MT_DEPENDENCY_TARGET ? MT_WAIT_LATE_TARGET
                                                              : MT_WAIT_LATE_RECEIVER);
}

static void take_polls(swept_rank *own, const mt_dependency *row)
{
    int64_t start_ns = mt_job_time_ns(&own->clock, row->polls.start_ns);
    int64_t end_ns = mt_job_time_ns(&own->clock, row->polls.end_ns);
    own->call.polls = (mt_interval){start_ns, end_ns, MIN(row->polls.busy_ns, end_ns - start_ns)};
}

/* How many messages in a row a collective takes, as trees and recursive doubling do it. */
static int rounds_of(const mt_dependency *row)
{
    if (row->op_kind == MT_OP_NEIGHBOR || row->op_kind == MT_OP_UNKNOWN_NEIGHBORS)
        return 1;
    return 32 - __builtin_clz((uint32_t)(row->collective.members - 1) | 1);
}

/* What the scenario adds to a collective. Each of a large one's messages crosses three times. */
static double added_latency_ns(const mt_sweep *sweep, const mt_open_call *call,
                               const mt_dependency *row)
{
    int64_t latency_ns = sweep->replay->scenario.latency_ns;
    if (!latency_ns)
        return 0;
    bool is_large = mt_replay_call_bytes(sweep->replay, call->rank, call->end) > MT_EAGER_BYTES;
    return (double)latency_ns * rounds_of(row) * (is_large ? 3 : 1);
}

/* Returns false if the member left before the others entered, by the clocks. */
static bool take_leave(mt_sweep *sweep, mt_open_call *call, const mt_dependency *row)
{
    mt_need need;
    mt_arrival destinations;
    if (!mt_collective_leave(&sweep->collectives, row, call->rank, !call->was_deferred, &need,
                             &destinations))
        return false;
    call->replayed.is_collective = !need.is_optional;
    if (need.is_optional && !mt_open_call_covers(call, need.latest.cause.time_ns))
        return true;
    call->meets_all |= need.meets_all;
    call->met_slots |= need.met_slots;
    mt_awaited unnamed = {MT_NO_CAUSE, MT_WAIT_COLLECTIVE};
    if (need.latest.cause.rank >= 0)
        depend_on(call, &need.latest, need.is_guess ? &unnamed : &call->giver, MT_WAIT_COLLECTIVE,
                  need.is_optional && !need.is_guess ? 0 : added_latency_ns(sweep, call, row));
    if (destinations.cause.rank >= 0 && mt_open_call_covers(call, destinations.cause.time_ns))
        depend_on(call, &destinations, &call->taker, MT_WAIT_COLLECTIVE, 0);
    return true;
}

/* Returns false if the call is long, and by the clocks its holder may still be to come. */
static bool take_lock(const mt_sweep *sweep, swept_rank *own, const mt_dependency *row)
{
    mt_open_call *call = &own->call;
    if (sweep->slack_ns > 0 && !call->was_deferred &&
        row->length_ns / SLACKS_IN_A_DEFERRED_LOCK > sweep->slack_ns)
        return false;
    mt_arrival holder =
        mt_lock_last_holder(&sweep->locks, row, call->rank, time_of(own, row->lock.asked));
    if (holder.cause.time_ns > call->polls.start_ns)
        depend_on(call, &holder, &call->giver, MT_WAIT_LOCK,
                  (double)sweep->replay->scenario.latency_ns);
    return true;
}

static mt_status take_start(mt_sweep *sweep, const swept_rank *own, const mt_dependency *row,
                            int64_t time_ns)
{
    mt_arrival arrival;
    find_arrival(sweep, own, row, time_ns, &arrival);
    if (row->type == MT_DEPENDENCY_ENTER)
        return mt_collective_enter(&sweep->collectives, row, &arrival);
    return mt_lock_release(&sweep->locks, row,
                           &(mt_release){arrival, time_of(own, row->lock.asked)});
}

/* Returns false if the row must be taken again later. */
static inline bool take_end(mt_sweep *sweep, swept_rank *own, const mt_dependency *row)
{
    if (row->type <= MT_DEPENDENCY_TARGET)
        take_peer_call(sweep, &own->call, row);
    else if (row->type == MT_DEPENDENCY_LEAVE)
        return take_leave(sweep, &own->call, row);
    else if (row->type == MT_DEPENDENCY_LOCK)
        return take_lock(sweep, own, row);
    else
        take_polls(own, row);
    return true;
}

static inline mt_status close_call(mt_sweep *sweep, swept_rank *own)
{
    mt_open_call *call = &own->call;
    mt_status status = MT_OK;
    if (call->compute_ns >= 0 && (call->met_slots || call->meets_all)) {
        sweep->out = mt_open_call_outcomes(call, sweep->out);
        call->replayed.ready_ns = MAX(call->replayed.ready_ns, call->polls.start_ns);
        call->replayed.wait_ns = mt_open_call_waited_ns(call, call->replayed.ready_ns);
        mt_replay_call(sweep->replay, call->rank, &call->replayed);
        status =
            mt_ideal_call(&sweep->ideal, own->lags, call->end, call->compute_ns, call->ideal_end);
    }
    call->end = MT_NO_MOMENT;
    return status;
}

/* Takes the rows of one moment, and says when the rank's next turn is. A call is deferred once, by
 * as much as the clocks can be wrong. */
static inline mt_status take_turn(mt_sweep *sweep, swept_rank *own, mt_heap_entry *turn)
{
    mt_open_call *call = &own->call;
    const mt_dependency *row = own->next;
    int64_t moment = row->moment, time_ns = call->end == moment ? call->end_ns : turn->key;
    for (; row && row->moment == moment; row = mt_shuffle_next(&own->rows, mt_dependency)) {
        if (row->type >= MT_DEPENDENCY_ENTER) {
            MT_TRY(take_start(sweep, own, row, time_ns));
            continue;
        }
        if (call->end != moment)
            mt_open_call_begin(call, row,
                               mt_job_time_ns(&own->clock, mt_moment_ns(moment) - row->length_ns),
                               time_ns);
        if (!take_end(sweep, own, row)) {
            call->was_deferred = true;
            own->next = row;
            turn->key = call->end_ns + sweep->slack_ns;
            turn->tie = sweep->ranks->count + (int64_t)call->rank;
            return MT_OK;
        }
    }
    if ((own->next = row))
        *turn = (mt_heap_entry){time_of(own, row->moment), call->rank, own};
    return call->end == moment ? close_call(sweep, own) : MT_OK;
}

static mt_status start_rank(mt_sweep *sweep, int32_t rank)
{
    swept_rank *own = &sweep->swept[rank];
    *own = (swept_rank){*mt_rank_clock(sweep->ranks, rank), &sweep->ideal.lags[rank],
                        mt_shuffle_reader_open(sweep->dependencies, rank),
                        .call = {.rank = rank, .end = MT_NO_MOMENT}};
    while ((own->next = mt_shuffle_next(&own->rows, mt_dependency)) &&
           own->next->moment == MT_BEFORE_ALL_CALLS)
        MT_TRY(mt_topologies_add(&sweep->collectives.topologies, rank, own->next));
    if (own->next &&
        !mt_heap_push(&sweep->turns, (mt_heap_entry){time_of(own, own->next->moment), rank, own}))
        return mt_fail_memory();
    return MT_OK;
}

mt_status mt_sweep_open(mt_sweep *sweep, const mt_ranks *ranks, mt_shuffle *dependencies,
                        int64_t slack_ns, mt_replay *replay)
{
    sweep->replay = replay;
    sweep->ranks = ranks;
    sweep->dependencies = dependencies;
    sweep->slack_ns = slack_ns;
    sweep->collectives.rank_count = ranks->count;
    if (!(sweep->swept = calloc((size_t)ranks->count, sizeof(swept_rank))))
        return mt_fail_memory();
    MT_TRY(mt_ideal_open(&sweep->ideal, ranks));
    for (int32_t rank = 0; rank < ranks->count; rank++)
        MT_TRY(start_rank(sweep, rank));
    return MT_OK;
}

mt_status mt_sweep_on(mt_sweep *sweep, mt_outcome *outcomes, size_t capacity, size_t *count)
{
    mt_heap *turns = &sweep->turns;
    for (sweep->out = outcomes; turns->count && sweep->out + 2 <= outcomes + capacity;) {
        mt_heap_entry turn = turns->rows[0];
        swept_rank *own = turn.item;
        MT_TRY(take_turn(sweep, own, &turn));
        if (own->next)
            mt_heap_replace(turns, turn);
        else
            mt_heap_pop(turns);
    }
    *count = (size_t)(sweep->out - outcomes);
    return mt_shuffle_status(sweep->dependencies);
}

mt_ideal_time mt_sweep_ideal_end(const mt_sweep *sweep)
{
    return (mt_ideal_time){mt_ideal_end_ns(&sweep->ideal),
                           sweep->ideal.is_estimated || sweep->collectives.has_forgotten};
}

void mt_sweep_close(mt_sweep *sweep)
{
    for (int32_t rank = 0; sweep->swept && rank < sweep->ranks->count; rank++)
        mt_shuffle_reader_close(&sweep->swept[rank].rows);
    mt_collectives_free(&sweep->collectives);
    mt_locks_free(&sweep->locks);
    mt_ideal_close(&sweep->ideal);
    free(sweep->swept);
    free(sweep->turns.rows);
}
