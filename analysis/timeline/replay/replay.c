#include "timeline/replay/replay.h"

#include "base/bisect.h"
#include "base/rows.h"
#include "timeline/engine/ring.h"
#include "timeline/engine/shuffle_reader.h"
#include "timeline/replay/balance.h"
#include "timeline/replay/transfer.h"
#include "timeline/replay/work.h"

/* How many of a rank's past shifts are kept: a share of the job's, within limits. As many again are
 * kept of every so many. */
enum { JOB_SHIFTS = 1 << 18, FEWEST_SHIFTS = 32, MOST_SHIFTS = 1 << 12, OLD_STRIDE = 128 };

typedef struct {
    int64_t since; /* the end of the call before, a moment */
    mt_variants shifts;
} past_shifts;
typedef MT_RING(past_shifts) past_ring;

typedef struct mt_replayed_rank {
    int32_t rank;
    mt_shuffle_reader spans, savings;
    const mt_span *span; /* its stretch has been replayed, and its call has not; NULL at the end */
    const mt_saving *saving;
    int64_t last_end, computed_ns;
    mt_variants shifts;
    const mt_kept_part *part; /* that the shifts are of, in a thinned run */
    double link_free_ns;
    mt_preemption preemption;
    mt_balanced_stretches stretches;
    past_ring recent, old;
} replayed_rank;

static void change_work(const mt_replay *replay, replayed_rank *own,
                        const mt_balanced_stretch *balanced, double work_ns)
{
    double *shifts_ns = own->shifts.ns;
    _Static_assert(MT_WITH_BALANCE == 0 && MT_WITH_GROUP_BALANCE == 1, "they are the first pair");
    own->shifts.pairs[0] +=
        (mt_time_pair){balanced->ns[MT_BALANCE_IN_GROUP], balanced->ns[MT_BALANCE_OVER_ALL]} -
        work_ns;
    if (replay->scenario.balances)
        shifts_ns[MT_IN_SCENARIO] += balanced->ns[MT_BALANCE_SPED] - work_ns;
    for (; own->saving && own->saving->end <= own->span->end;
         own->saving = mt_shuffle_next(&own->savings, mt_saving)) {
        const int64_t *saved_ns = own->saving->ns;
        shifts_ns[MT_WITHOUT_IO] -= (double)saved_ns[MT_SAVING_IO];
        shifts_ns[MT_WITHOUT_SLEEP] -= (double)saved_ns[MT_SAVING_SLEEP];
        shifts_ns[MT_WITHOUT_PREEMPTION] -= (double)saved_ns[MT_SAVING_PREEMPTION];
        if (!replay->scenario.balances)
            shifts_ns[MT_IN_SCENARIO] -= (double)saved_ns[MT_SAVING_SPEED];
    }
}

static inline void remember(mt_replay *replay, const replayed_rank *own, past_ring *ring)
{
    if (!mt_ring_push(ring, replay->most_shifts)) {
        replay->is_short_of_memory = true;
        return;
    }
    *mt_ring_back(ring, 0) = (past_shifts){own->last_end, own->shifts};
    mt_ring_prefetch(ring);
}

static void leave_part(mt_replay *replay, const replayed_rank *own)
{
    mt_part_shifts *part = &replay->parts[own->part - replay->ranks->kept.parts.rows];
    for (int i = 0; i < MT_VARIANT_COUNT; i++)
        part->sums.ns[i] += own->shifts.ns[i];
    part->ranks++;
}

/* Before the span's stretch is replayed. */
static void follow_parts(mt_replay *replay, replayed_rank *own)
{
    int64_t end_ns =
        mt_job_time_ns(mt_rank_clock(replay->ranks, own->rank), mt_moment_ns(own->span->end));
    const mt_kept_part *part = mt_kept_part_at(&replay->ranks->kept, end_ns);
    if (part && part == own->part)
        return;
    if (own->part)
        leave_part(replay, own);
    own->part = part;
    own->shifts = (mt_variants){{0}};
    own->link_free_ns = 0;
}

static inline void begin_span(mt_replay *replay, replayed_rank *own)
{
    own->span = mt_shuffle_next(&own->spans, mt_span);
    if (own->span && (size_t)own->span->stretch >= own->stretches.count)
        own->span = NULL; /* its row was lost, and so the merge fails */
    if (own->span && replay->parts)
        follow_parts(replay, own);
    if (own->span)
        change_work(replay, own, &own->stretches.rows[own->span->stretch],
                    (double)mt_span_take_work_ns(own->span, &own->computed_ns));
    if (replay->parts && (!own->part || (own->span && own->span->flags & MT_SPAN_LEFT_OUT)))
        own->shifts = (mt_variants){{0}};
    if (own->recent.count % OLD_STRIDE == 0)
        remember(replay, own, &own->old);
    remember(replay, own, &own->recent);
}

/* What the scenario adds to a call's own time. A collective moves all its data in the call. A
 * message may have done so earlier, and mt_replay_deliver says when it is there. */
static double change_in_scenario(const mt_scenario *scenario, const mt_span *span, int32_t site,
                                 double ns, const mt_transfer *parts, bool is_collective)
{
    double change_ns = 0;
    if (scenario->bytes_per_s > 0 && !(span->flags & MT_SPAN_FILE)) {
        double moving_ns = 1e9 * (double)span->bytes / scenario->bytes_per_s;
        change_ns =
            (is_collective ? moving_ns : MIN(moving_ns, parts->bandwidth_ns)) - parts->bandwidth_ns;
    }
    if (scenario->site_speeds && site >= 0)
        change_ns = (ns + change_ns) / scenario->site_speeds[site] - ns;
    return change_ns;
}

static inline void count_transfer(mt_replay *replay, const mt_span *span, int32_t site,
                                  const mt_transfer *parts, double weight)
{
    mt_site_transfers *sums = &replay->transfers.rows[site + 1];
    sums->latency_ns += weight * parts->latency_ns;
    sums->bandwidth_ns += weight * parts->bandwidth_ns;
    sums->messages += weight * span->messages;
    sums->bytes += weight * (double)span->bytes;
}

static double weight_of(const mt_ranks *ranks, int32_t rank, int64_t from_ns, int64_t end_ns)
{
    const mt_node_clock *clock = mt_rank_clock(ranks, rank);
    return mt_rank_weight(ranks, rank, mt_job_time_ns(clock, from_ns),
                          mt_job_time_ns(clock, end_ns));
}

/* Replays the call's time after ready_ns, on the node's clock. `call` is NULL if it needed nobody.
 */
static inline void end_span(mt_replay *replay, replayed_rank *own, int64_t ready_ns,
                            const mt_replayed_call *call)
{
    const mt_span *span = own->span;
    int64_t end_ns = mt_moment_ns(span->end);
    int64_t from_ns = MAX(MAX(end_ns - span->span_ns, mt_moment_ns(own->last_end)), ready_ns);
    double ns =
        span->flags & MT_SPAN_LEFT_OUT ? 0 : (double)MAX(end_ns - from_ns - span->gap_ns, 0);
    mt_transfer parts = mt_transfer_split(span, ns, &own->preemption);
    int32_t site = own->stretches.rows[span->stretch].site_after;
    double *shifts_ns = own->shifts.ns;
    mt_variants_add(&own->shifts,
                    (double[MT_VARIANT_COUNT]){[MT_WITHOUT_IO] = -parts.file_ns,
                                               [MT_WITHOUT_PREEMPTION] = -parts.preempted_ns,
                                               [MT_WITHOUT_LATENCY] = -parts.latency_ns,
                                               [MT_WITHOUT_BANDWIDTH_LIMIT] = -parts.bandwidth_ns});
    if (replay->ranks->input->scenario)
        shifts_ns[MT_IN_SCENARIO] += change_in_scenario(&replay->scenario, span, site, ns, &parts,
                                                        call && call->is_collective);
    if (call && call->last_byte_ns > 0)
        shifts_ns[MT_IN_SCENARIO] =
            MAX(shifts_ns[MT_IN_SCENARIO],
                call->last_byte_ns - (double)call->ready_ns - parts.bandwidth_ns);
    if (mt_rank_counts_at(replay->ranks, own->rank, end_ns))
        count_transfer(replay, span, site, &parts,
                       replay->parts ? weight_of(replay->ranks, own->rank, from_ns, end_ns) : 1);
    own->last_end = span->end;
    begin_span(replay, own);
}

static void reach(mt_replay *replay, replayed_rank *own, int64_t moment)
{
    while (own->span && own->span->end < moment)
        end_span(replay, own, 0, NULL);
}

/* The latest from before the moment, or else the oldest. */
static const past_shifts *look_back(const past_ring *ring, int64_t moment)
{
    size_t low = 0, high = 0, oldest = mt_ring_kept(ring) - 1;
    while (high < oldest && mt_ring_back(ring, high)->since >= moment) {
        low = high + 1;
        high = MIN(2 * low, oldest);
    }
    high = MT_BISECT(i, low, high, mt_ring_back(ring, i)->since >= moment);
    return mt_ring_back(ring, high);
}

const mt_variants *mt_replay_shifts(mt_replay *replay, int32_t rank, int64_t start)
{
    replayed_rank *own = &replay->replayed[rank];
    reach(replay, own, start);
    if (own->last_end < start)
        return &own->shifts;
    const past_shifts *past = look_back(&own->recent, start);
    return past->since < start ? &past->shifts : &look_back(&own->old, start)->shifts;
}

int64_t mt_replay_call_bytes(mt_replay *replay, int32_t rank, int64_t end)
{
    replayed_rank *own = &replay->replayed[rank];
    reach(replay, own, end);
    return own->span ? own->span->bytes : 0;
}

void mt_replay_deliver(mt_replay *replay, int32_t receiver, double sent_ns, double posted_ns,
                       int64_t bytes, mt_replayed_call *call)
{
    const mt_scenario *scenario = &replay->scenario;
    replayed_rank *own = &replay->replayed[receiver];
    double latency_ns = (double)scenario->latency_ns, first_byte_ns = sent_ns + latency_ns;
    if (bytes > MT_EAGER_BYTES && (latency_ns > 0 || scenario->bytes_per_s > 0))
        first_byte_ns = MAX(first_byte_ns, posted_ns) + 2 * latency_ns;
    call->needed.ns[MT_IN_SCENARIO] = MAX(call->needed.ns[MT_IN_SCENARIO], first_byte_ns);
    if (scenario->bytes_per_s <= 0)
        return;
    own->link_free_ns =
        MAX(first_byte_ns, own->link_free_ns) + 1e9 * (double)MAX(bytes, 0) / scenario->bytes_per_s;
    call->last_byte_ns = own->link_free_ns;
}

void mt_replay_call(mt_replay *replay, int32_t rank, const mt_replayed_call *call)
{
    replayed_rank *own = &replay->replayed[rank];
    reach(replay, own, call->end);
    mt_variants_delay(&own->shifts, &own->shifts, -(double)call->wait_ns);
    mt_variants_include(&own->shifts, &call->needed, -(double)call->ready_ns);
    if (!own->span || own->span->end != call->end)
        return;
    int64_t end_ns = mt_moment_ns(call->end);
    int64_t after_ns = mt_job_time_ns(mt_rank_clock(replay->ranks, rank), end_ns) - call->ready_ns;
    end_span(replay, own, end_ns - after_ns, call);
}

/* One rank's preemption holds up its partners too. */
static double most_preemption_ns(const mt_ranks *ranks)
{
    int64_t most_ns = 0;
    for (int32_t rank = 0; rank < ranks->count; rank++)
        most_ns = MAX(most_ns, ranks->facts[rank].mpi_preempted_ns);
    return 2 * (double)most_ns;
}

static mt_status balance(mt_replay *replay, mt_shuffle *totals)
{
    mt_balanced_stretches *by_rank = calloc((size_t)replay->ranks->count, sizeof *by_rank);
    if (!by_rank)
        return mt_fail_memory();
    mt_status status = mt_balance_stretches(replay->ranks, totals, by_rank);
    int32_t last_site = -1;
    for (int32_t rank = 0; rank < replay->ranks->count; rank++) {
        replay->replayed[rank].stretches = by_rank[rank];
        MT_EACH (stretch, &by_rank[rank])
            last_site = MAX(last_site, stretch->site_after);
    }
    free(by_rank);
    MT_TRY(status);
    return mt_array_at(&replay->transfers, (size_t)last_site + 1) ? MT_OK : mt_fail_memory();
}

mt_status mt_replay_open(mt_replay *replay, const mt_ranks *ranks, mt_shuffle *spans,
                         mt_shuffle *savings, mt_shuffle *stretches)
{
    replay->ranks = ranks;
    replay->most_shifts = mt_ring_share(JOB_SHIFTS, ranks->count, FEWEST_SHIFTS, MOST_SHIFTS);
    if (ranks->input->scenario)
        replay->scenario = *ranks->input->scenario;
    if (!(replay->replayed = calloc((size_t)ranks->count, sizeof(replayed_rank))))
        return mt_fail_memory();
    if (ranks->kept.is_thinned &&
        !(replay->parts = calloc(ranks->kept.parts.count, sizeof *replay->parts)))
        return mt_fail_memory();
    MT_TRY(balance(replay, stretches));
    double unclaimed_ns = most_preemption_ns(ranks);
    for (int32_t rank = 0; rank < ranks->count; rank++) {
        replayed_rank *own = &replay->replayed[rank];
        own->rank = rank;
        own->spans = mt_shuffle_reader_open(spans, rank);
        own->savings = mt_shuffle_reader_open(savings, rank);
        own->saving = mt_shuffle_next(&own->savings, mt_saving);
        own->last_end = mt_moment_at(ranks->facts[rank].start_ns) - 1;
        own->preemption =
            (mt_preemption){mt_rank_preempted_share(&ranks->facts[rank]), unclaimed_ns};
        begin_span(replay, own);
    }
    return replay->is_short_of_memory ? mt_fail_memory() : MT_OK;
}

/* All but the last, whose shifts the ranks still have. No part gains more than its length. */
static void add_parts(const mt_replay *replay, mt_variants *ends)
{
    const mt_kept *kept = &replay->ranks->kept;
    for (size_t at = 0; at + 1 < kept->parts.count; at++) {
        const mt_kept_part *part = &kept->parts.rows[at];
        const mt_part_shifts *shifts = &replay->parts[at];
        for (int i = 0; i < MT_VARIANT_COUNT && shifts->ranks; i++)
            ends->ns[i] += part->weight * MAX(shifts->sums.ns[i] / shifts->ranks,
                                              (double)(part->start_ns - part->end_ns));
    }
}

mt_status mt_replay_finish(mt_replay *replay, mt_variants *ends)
{
    const mt_ranks *ranks = replay->ranks;
    *ends = (mt_variants){{0}};
    for (int32_t rank = 0; rank < ranks->count; rank++) {
        replayed_rank *own = &replay->replayed[rank];
        if (!ranks->facts[rank].has_timeline)
            continue;
        reach(replay, own, mt_moment_at(ranks->facts[rank].end_ns));
        mt_variants_include(ends, &own->shifts, (double)mt_rank_active_until_ns(ranks, rank));
        reach(replay, own, INT64_MAX);
    }
    add_parts(replay, ends);
    return replay->is_short_of_memory ? mt_fail_memory() : MT_OK;
}

void mt_replay_close(mt_replay *replay)
{
    for (int32_t rank = 0; replay->replayed && rank < replay->ranks->count; rank++) {
        replayed_rank *own = &replay->replayed[rank];
        mt_shuffle_reader_close(&own->spans);
        mt_shuffle_reader_close(&own->savings);
        free(own->stretches.rows);
        free(own->recent.rows);
        free(own->old.rows);
    }
    free(replay->replayed);
    free(replay->parts);
    free(replay->transfers.rows);
}
