#include "timeline/sweep.h"

#include "timeline/ring.h"

/* How much of a rank's past is kept: a share of the job's, within limits. */
enum { JOB_LAGS = 1 << 22, FEWEST_LAGS = 256, MOST_LAGS = 1 << 18 };
enum { MOST_DOUBT_NS = 10000 };

/* On the ideal network a call starts at the rank's compute time so far plus its lag. */
typedef struct {
    int64_t since; /* a moment */
    int64_t lag_ns;
} mt_lag;

/* The call whose links are being read. */
typedef struct {
    int64_t end; /* a moment, or MT_NO_MOMENT */
    bool was_deferred, meets_all;
    uint32_t met_slots;
    int64_t start_ns, end_ns, compute_ns;
    mt_interval polls;
    mt_cause data, receiver; /* the latest sender or member, and the latest receiver */
    mt_wait_kind data_kind;
    int64_t ideal_end_ns;
    bool ideal_is_guess;
} mt_open_call;

typedef struct mt_track {
    int32_t rank;
    const mt_node_clock *clock;
    mt_inbox links;
    const mt_link *link; /* the next */
    mt_open_call call;
    MT_RING(mt_lag) lags;
} mt_track;

static const mt_cause no_cause = {-1, INT64_MIN, 0};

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

static void open_call(mt_track *track, const mt_link *link, int64_t end_ns)
{
    mt_open_call *call = &track->call;
    call->end = link->moment;
    call->was_deferred = call->meets_all = call->ideal_is_guess = false;
    call->met_slots = 0;
    call->data = no_cause;
    call->receiver = no_cause;
    call->ideal_end_ns = INT64_MIN;
    call->end_ns = end_ns;
    call->start_ns = mt_job_time_ns(track->clock, mt_moment_ns(link->moment) - link->length_ns);
    call->compute_ns = link->compute_ns;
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

static inline void add_outcome(mt_sweep *sweep, const mt_track *track, int64_t start_ns,
                               const mt_cause *cause, mt_wait_kind kind)
{
    const mt_open_call *call = &track->call;
    mt_outcome *outcome = sweep->out++;
    outcome->end = call->end;
    outcome->rank = track->rank;
    outcome->cause_rank = -1;
    outcome->met_slots = 0;
    outcome->meets_all = false;
    if (cause->time_ns <= start_ns)
        return;
    outcome->cause_rank = cause->rank;
    outcome->cause_start = cause->moment;
    outcome->kind = kind;
    outcome->wait = (mt_interval){start_ns, cause->time_ns,
                                  waited_by(call, cause->time_ns) - waited_by(call, start_ns)};
}

/* A call that needed both waited for data first, and for a receiver only after that. */
static mt_status close_call(mt_sweep *sweep, mt_track *track)
{
    mt_open_call *call = &track->call;
    int64_t end = call->end, data_ns = MAX(call->polls.start_ns, call->data.time_ns);
    if (call->compute_ns < 0 || !(call->met_slots || call->meets_all)) {
        call->end = MT_NO_MOMENT;
        return MT_OK;
    }
    add_outcome(sweep, track, call->polls.start_ns, &call->data, call->data_kind);
    if (call->receiver.time_ns > data_ns)
        add_outcome(sweep, track, data_ns, &call->receiver, MT_WAIT_LATE_RECEIVER);
    sweep->out[-1].met_slots = call->met_slots;
    sweep->out[-1].meets_all = call->meets_all;
    call->end = MT_NO_MOMENT;
    if (call->ideal_end_ns <= call->compute_ns + mt_ring_back(&track->lags, 0)->lag_ns)
        return MT_OK;
    sweep->ideal_is_estimated |= call->ideal_is_guess;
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
            int64_t ideal_ns = link->compute_ns + mt_ring_back(&track->lags, 0)->lag_ns;
            MT_TRY(mt_collective_enter(sweep, link, &entry, ideal_ns));
            continue;
        }
        if (track->call.end != moment)
            open_call(track, link, time_ns);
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

static mt_status start_track(mt_sweep *sweep, int32_t rank)
{
    mt_merge *merge = sweep->merge;
    mt_track *track = &sweep->tracks[rank];
    track->rank = rank;
    track->clock = mt_merge_clock(merge, rank);
    track->call.end = MT_NO_MOMENT;
    MT_TRY(set_lag(sweep, track, MT_NO_MOMENT, mt_merge_start_ns(merge, rank)));
    track->links = mt_inbox_open(&merge->mail[MT_MAIL_LINKS], rank);
    track->link = mt_inbox_next(&track->links);
    if (track->link &&
        !mt_heap_push(&sweep->turns,
                      (mt_heap_entry){time_of(track, track->link->moment), rank, track}))
        return mt_fail_memory();
    return MT_OK;
}

mt_status mt_sweep_open(mt_sweep *sweep, mt_merge *merge)
{
    const mt_timeline_totals *totals = &merge->result->totals;
    sweep->merge = merge;
    sweep->most_lags = mt_ring_share(JOB_LAGS, merge->rank_count, FEWEST_LAGS, MOST_LAGS);
    sweep->slack_ns = totals->clock_violation_ns;
    /* Only some collectives went into the fit, and its times are rounded. */
    if (merge->node_count > 1)
        sweep->slack_ns += MAX(MIN(totals->clock_uncertainty_ns, MOST_DOUBT_NS), 0) + 2;
    if (!(sweep->tracks = calloc((size_t)merge->rank_count, sizeof(mt_track))))
        return mt_fail_memory();
    for (int32_t rank = 0; rank < merge->rank_count; rank++)
        if (merge->ranks[rank].has_timeline)
            MT_TRY(start_track(sweep, rank));
    return MT_OK;
}

mt_status mt_sweep_on(mt_sweep *sweep, mt_outcome *outcomes, size_t capacity, size_t *count)
{
    mt_heap *turns = &sweep->turns;
    for (sweep->out = outcomes; turns->count && sweep->out + 2 <= outcomes + capacity;) {
        mt_track *track = turns->rows[0].item;
        mt_heap_entry next = {.item = track};
        MT_TRY(take_turn(sweep, track, &next));
        if (track->link)
            mt_heap_replace(turns, next);
        else
            mt_heap_pop(turns);
    }
    *count = (size_t)(sweep->out - outcomes);
    return mt_mail_status(&sweep->merge->mail[MT_MAIL_LINKS]);
}

mt_replay mt_sweep_replay(const mt_sweep *sweep)
{
    const mt_merge *merge = sweep->merge;
    mt_replay replay = {-1, sweep->ideal_is_estimated};
    for (int32_t rank = 0; rank < merge->rank_count; rank++) {
        int64_t end_ns =
            merge->ranks[rank].compute_ns + mt_ring_back(&sweep->tracks[rank].lags, 0)->lag_ns;
        replay.ideal_ns = MAX(replay.ideal_ns, MIN(end_ns, merge->result->totals.run_ns));
    }
    return replay;
}

void mt_sweep_close(mt_sweep *sweep)
{
    for (int32_t rank = 0; sweep->tracks && rank < sweep->merge->rank_count; rank++) {
        mt_inbox_close(&sweep->tracks[rank].links);
        free(sweep->tracks[rank].lags.rows);
    }
    mt_collectives_free(sweep);
    free(sweep->tracks);
    free(sweep->turns.rows);
}
