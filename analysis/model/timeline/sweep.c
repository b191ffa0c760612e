#include "model/timeline/sweep.h"

#include <string.h>

/* How much of a rank's past is kept: a share of the job's, within limits. */
enum {
    JOB_LAGS = 1 << 22,
    FEWEST_LAGS = 256,
    MOST_LAGS = 1 << 18,
    JOB_PARTS = 1 << 19,
    FEWEST_PARTS = 64,
    MOST_PARTS = 1024,
};
enum { MOST_DOUBT_NS = 10000 };

static const mt_cause no_cause = {-1, INT64_MIN, 0};

bool mt_ring_grow(void *rows_pointer, size_t *capacity, size_t row_size)
{
    size_t wanted = *capacity ? 2 * *capacity : 4;
    void *rows = realloc(*(void **)rows_pointer, wanted * row_size);
    if (!rows)
        return false;
    *(void **)rows_pointer = rows;
    *capacity = wanted;
    return true;
}

static int64_t time_of(const mt_track *track, int64_t moment)
{
    return mt_job_time_ns(track->clock, mt_moment_ns(moment));
}

static mt_status set_lag(const mt_sweep *sweep, mt_track *track, int64_t since, int64_t lag_ns)
{
    if (!mt_ring_push(&track->lags, sweep->most_lags))
        return mt_fail_memory();
    *mt_ring_back(&track->lags, 0) = (mt_lag){since, lag_ns};
    mt_ring_prefetch(&track->lags);
    return MT_OK;
}

/* The lag that held at the moment, or the oldest that is remembered, which is no smaller. */
static const mt_lag *lag_at(const mt_track *track, int64_t moment)
{
    size_t low = 0, high = 0, oldest = mt_ring_kept(&track->lags) - 1;
    while (high < oldest && mt_ring_back(&track->lags, high)->since > moment) {
        low = high + 1;
        high = MIN(2 * low, oldest);
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (mt_ring_back(&track->lags, middle)->since > moment)
            low = middle + 1;
        else
            high = middle;
    }
    return mt_ring_back(&track->lags, high);
}

static void open_call(mt_track *track, int64_t end, int64_t end_ns)
{
    const mt_span *span = mt_track_span(track, end);
    mt_open_call *call = &track->call;
    call->end = end;
    call->is_known = span != NULL;
    call->was_deferred = call->meets_all = call->ideal_is_guess = false;
    call->met_slots = 0;
    call->data = no_cause;
    call->receiver = no_cause;
    call->ideal_end_ns = INT64_MIN;
    call->end_ns = end_ns;
    call->start_ns = span ? mt_job_time_ns(track->clock, mt_moment_ns(end) - span->span_ns) : 0;
    call->site = span ? span->site : -1;
    call->compute_ns = span ? span->compute_ns : 0;
    call->polls = (mt_interval){call->start_ns, call->start_ns, 0};
}

/* How long the call, with the polls before it, had been waiting by then. */
static int64_t waited_by(const mt_open_call *call, int64_t time_ns)
{
    const mt_interval *polls = &call->polls;
    if (time_ns <= polls->start_ns)
        return 0;
    if (time_ns >= polls->end_ns)
        return polls->wait_ns + MAX(time_ns - call->start_ns, 0);
    return (int64_t)((__int128)polls->wait_ns * (time_ns - polls->start_ns) /
                     (polls->end_ns - polls->start_ns));
}

static inline mt_status wait_until(mt_sweep *sweep, mt_track *track, int64_t start_ns,
                                   const mt_cause *cause, mt_wait_kind kind)
{
    const mt_open_call *call = &track->call;
    if (cause->time_ns <= start_ns)
        return MT_OK;
    mt_interval wait = {start_ns, cause->time_ns,
                        waited_by(call, cause->time_ns) - waited_by(call, start_ns)};
    if (sweep->merge->result->totals.whole)
        *(mt_jump *)mt_outbox_add(&sweep->jumps_out, 0) =
            (mt_jump){-cause->time_ns, track->rank, cause->rank};
    return mt_blame_wait(sweep, track, wait, kind, call->site, cause);
}

/* A call that needed both waited for data first, and for a receiver only after that. */
static mt_status close_call(mt_sweep *sweep, mt_track *track)
{
    mt_open_call *call = &track->call;
    int64_t end = call->end, start_ns = call->polls.start_ns;
    call->end = MT_NO_MOMENT;
    if (!call->is_known)
        return MT_OK;
    MT_TRY(wait_until(sweep, track, start_ns, &call->data, call->data_kind));
    MT_TRY(wait_until(sweep, track, MAX(start_ns, call->data.time_ns), &call->receiver,
                      MT_WAIT_LATE_RECEIVER));
    mt_meeting meeting = {call->end_ns, track->waited_ns};
    if (call->meets_all)
        track->met_all = meeting;
    for (uint32_t slots = call->met_slots; slots; slots &= slots - 1)
        track->meetings[__builtin_ctz(slots)] = meeting;
    if (call->ideal_end_ns <= call->compute_ns + mt_ring_back(&track->lags, 0)->lag_ns)
        return MT_OK;
    sweep->merge->result->totals.ideal_estimated |= call->ideal_is_guess;
    return set_lag(sweep, track, end, call->ideal_end_ns - call->compute_ns);
}

static bool is_during(const mt_open_call *call, int64_t time_ns)
{
    return time_ns > call->polls.start_ns && time_ns <= call->end_ns;
}

/* Returns whether the call did depend on it. */
static inline bool depend(mt_track *track, const mt_need *need, mt_cause *latest)
{
    mt_open_call *call = &track->call;
    mt_cause cause = need->cause;
    if (need->is_optional && !is_during(call, cause.time_ns))
        return false;
    call->meets_all |= need->meets_all;
    if (cause.rank < 0)
        return false;
    if (need->ideal_ns > call->ideal_end_ns) {
        call->ideal_end_ns = need->ideal_ns;
        call->ideal_is_guess = need->ideal_is_guess;
    }
    if (cause.time_ns > call->end_ns) { /* what the clocks' fit could not mend */
        cause.moment -= MIN(cause.time_ns - call->end_ns, mt_moment_ns(cause.moment))
                        << MT_MOMENT_BITS;
        cause.time_ns = call->end_ns;
    }
    call->met_slots |= UINT32_C(1) << mt_meeting_slot(cause.rank);
    if (cause.rank == track->rank || cause.time_ns <= latest->time_ns)
        return false;
    *latest = cause;
    return true;
}

static void take_message(const mt_sweep *sweep, mt_track *track, const mt_link *link)
{
    const mt_track *peer = &sweep->tracks[link->peer];
    int64_t posted_ns = time_of(peer, link->message.posted);
    if (link->type == MT_LINK_RECEIVER && !is_during(&track->call, posted_ns))
        return;
    const mt_lag *lag = lag_at(peer, link->message.posted);
    mt_need need = {{link->peer, posted_ns, link->message.posted},
                    .ideal_ns = link->message.compute_ns + lag->lag_ns,
                    .ideal_is_guess = lag->since > link->message.posted,
                    .is_optional = false,
                    .meets_all = false};
    if (link->type != MT_LINK_SENDER)
        depend(track, &need, &track->call.receiver);
    else if (depend(track, &need, &track->call.data))
        track->call.data_kind = MT_WAIT_LATE_SENDER;
}

/* Returns false if the member left before the others entered, by the clocks. It gets one more turn,
 * as much later as the clocks can be wrong. */
static bool take_leave(mt_sweep *sweep, mt_track *track, const mt_link *link)
{
    mt_need need;
    if (!mt_collective_leave(sweep, link, track->rank, !track->call.was_deferred, &need)) {
        track->call.was_deferred = true;
        return false;
    }
    if (depend(track, &need, &track->call.data))
        track->call.data_kind = MT_WAIT_COLLECTIVE;
    return true;
}

/* Takes the links of one moment, and says when the rank's next turn is. */
static mt_status take_turn(mt_sweep *sweep, mt_track *track, mt_heap_entry *turn)
{
    const mt_link *link = track->link;
    int64_t moment = link->moment, time_ns = time_of(track, moment);
    for (; link && link->moment == moment; link = track->link = mt_inbox_next(&track->links)) {
        if (link->type == MT_LINK_ENTER) {
            mt_cause entry = {track->rank, time_ns, moment};
            int64_t ideal_ns = link->collective.compute_ns + mt_ring_back(&track->lags, 0)->lag_ns;
            MT_TRY(mt_collective_enter(sweep, link, &entry, ideal_ns));
            continue;
        }
        if (track->call.end != moment)
            open_call(track, moment, time_ns);
        if (link->type == MT_LINK_POLLS) {
            int64_t start_ns = mt_job_time_ns(track->clock, link->polls.start_ns);
            int64_t end_ns = mt_job_time_ns(track->clock, link->polls.end_ns);
            track->call.polls =
                (mt_interval){start_ns, end_ns, MIN(link->polls.busy_ns, end_ns - start_ns)};
        } else if (link->type != MT_LINK_LEAVE) {
            take_message(sweep, track, link);
        } else if (!take_leave(sweep, track, link)) {
            turn->key = track->call.end_ns + sweep->slack_ns;
            turn->tie = sweep->merge->rank_count + (int64_t)track->rank;
            return MT_OK;
        }
    }
    if (link)
        *turn = (mt_heap_entry){time_of(track, link->moment), track->rank, track};
    return track->call.end == moment ? close_call(sweep, track) : MT_OK;
}

static mt_status start_track(mt_sweep *sweep, int32_t rank, mt_heap *turns)
{
    mt_merge *merge = sweep->merge;
    mt_track *track = &sweep->tracks[rank];
    track->rank = rank;
    track->clock = mt_merge_clock(merge, rank);
    track->call.end = MT_NO_MOMENT;
    track->wait_bins_ns = mt_bins_lane(&merge->result->totals, merge->wait_bins_ns, rank);
    mt_track_start_spans(track, merge);
    MT_TRY(set_lag(sweep, track, MT_NO_MOMENT, mt_merge_start_ns(merge, rank)));
    track->links = mt_inbox_open(&merge->mail[MT_MAIL_LINKS], rank);
    track->link = mt_inbox_next(&track->links);
    if (track->link &&
        !mt_heap_push(turns, (mt_heap_entry){time_of(track, track->link->moment), rank, track}))
        return mt_fail_memory();
    return MT_OK;
}

static mt_status take_turns(mt_sweep *sweep, mt_heap *turns)
{
    const mt_merge *merge = sweep->merge;
    for (int32_t rank = 0; rank < merge->rank_count; rank++)
        if (merge->ranks[rank].has_timeline)
            MT_TRY(start_track(sweep, rank, turns));
    for (uint64_t taken = 1; turns->count; taken++) {
        mt_track *track = turns->rows[0].item;
        if (taken % MT_TICK_ROWS == 0)
            mt_team_tick((double)turns->rows[0].key / (double)merge->result->totals.run_ns);
        mt_heap_entry next = {.item = track};
        MT_TRY(take_turn(sweep, track, &next));
        if (track->link)
            mt_heap_replace(turns, next);
        else
            mt_heap_pop(turns);
    }
    return MT_OK;
}

/* The last rank is known only if all reached MPI_Finalize with their timelines. */
static mt_status wait_at_finalize(mt_sweep *sweep, int32_t last_rank)
{
    const mt_merge *merge = sweep->merge;
    for (int32_t rank = 0; rank < merge->rank_count; rank++)
        if (!merge->ranks[rank].finalized || merge->ranks[rank].is_cut)
            return MT_OK;
    mt_cause last = {last_rank, mt_merge_end_ns(merge, last_rank),
                     merge->ranks[last_rank].end_ns << MT_MOMENT_BITS};
    for (int32_t rank = 0; rank < merge->rank_count; rank++) {
        int64_t start_ns = mt_merge_end_ns(merge, rank);
        if (start_ns >= last.time_ns)
            continue;
        mt_interval wait = {start_ns, last.time_ns, last.time_ns - start_ns};
        MT_TRY(mt_blame_wait(sweep, &sweep->tracks[rank], wait, MT_WAIT_FINALIZE,
                             merge->ranks[rank].last_site, &last));
        mt_bins_add(&merge->result->totals, merge->idle_bins_ns, rank, wait.start_ns, wait.end_ns,
                    wait.wait_ns);
    }
    return MT_OK;
}

static void end_replay(const mt_sweep *sweep)
{
    const mt_merge *merge = sweep->merge;
    mt_timeline_totals *totals = &merge->result->totals;
    for (int32_t rank = 0; rank < merge->rank_count; rank++) {
        int64_t end_ns =
            merge->ranks[rank].compute_ns + mt_ring_back(&sweep->tracks[rank].lags, 0)->lag_ns;
        totals->ideal_ns = MAX(totals->ideal_ns, MIN(end_ns, totals->run_ns));
    }
}

static mt_status sweep_job(mt_sweep *sweep, mt_desk *desk, mt_heap *turns)
{
    const mt_merge *merge = sweep->merge;
    MT_TRY(mt_outbox_open(&sweep->jumps_out, &sweep->jumps));
    MT_TRY(take_turns(sweep, turns));
    int32_t last_rank = 0;
    for (int32_t rank = 1; rank < merge->rank_count; rank++)
        if (mt_merge_end_ns(merge, rank) > mt_merge_end_ns(merge, last_rank))
            last_rank = rank;
    MT_TRY(wait_at_finalize(sweep, last_rank));
    MT_TRY(mt_blame_finish(sweep));
    if (!merge->result->totals.whole)
        return MT_OK;
    end_replay(sweep);
    mt_outbox_flush(&sweep->jumps_out);
    mt_mail_sort(&sweep->jumps);
    MT_TRY(mt_path_walk(sweep, &desk->out[MT_MAIL_SEGMENTS], last_rank));
    return mt_mail_status(&sweep->jumps);
}

static size_t share_of(size_t job_rows, int32_t ranks, size_t fewest, size_t most)
{
    return MAX(MIN(job_rows / (size_t)ranks, most), fewest);
}

mt_status mt_merge_sweep(mt_merge *merge, mt_desk *desk)
{
    mt_sweep sweep = {
        .merge = merge,
        .tracks = calloc((size_t)merge->rank_count, sizeof(mt_track)),
        .most_lags = share_of(JOB_LAGS, merge->rank_count, FEWEST_LAGS, MOST_LAGS),
        .most_parts = share_of(JOB_PARTS, merge->rank_count, FEWEST_PARTS, MOST_PARTS),
        .slack_ns = merge->result->totals.clock_violation_ns,
    };
    if (!sweep.tracks)
        return mt_fail_memory();
    /* Only some collectives went into the fit, and its times are rounded. */
    if (merge->node_count > 1)
        sweep.slack_ns +=
            MAX(MIN(merge->result->totals.clock_uncertainty_ns, MOST_DOUBT_NS), 0) + 2;
    mt_heap turns = {0};
    mt_mail_open(&sweep.jumps, sizeof(mt_jump), 1, merge->room);
    mt_status status = sweep_job(&sweep, desk, &turns);
    for (mt_track *track = sweep.tracks; track < sweep.tracks + merge->rank_count; track++) {
        if (!merge->ranks[track - sweep.tracks].has_timeline)
            continue;
        mt_inbox_close(&track->links);
        mt_inbox_close(&track->spans);
        free(track->lags.rows);
        free(track->parts.rows);
    }
    mt_collectives_free(&sweep);
    mt_outbox_close(&sweep.jumps_out);
    mt_mail_close(&sweep.jumps);
    free(sweep.waits.ledger.slots);
    free(sweep.origins.ledger.slots);
    free(sweep.tracks);
    free(turns.rows);
    return status;
}
