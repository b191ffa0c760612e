/* A rank that came late had perhaps been held up itself. As far as it had waited longer than the
 * waiting rank since the two last met, the wait passes on to the origins of its waits. */
#include <stdlib.h>

#include "timeline/blame.h"

enum { MOST_CHAINS = 8, MOST_TALLIED_ROWS = 1 << 19 };

/* How many of a rank's waits are kept: a share of the job's, within limits. */
enum { JOB_PARTS = 1 << 19, FEWEST_PARTS = 64, MOST_PARTS = 1024 };

static inline mt_status add_to(mt_tally *tally, mt_ledger_key key, bool is_chained, int64_t wait_ns)
{
    if (tally->ledger.count >= MAX(tally->limit, MOST_TALLIED_ROWS))
        MT_TRY(mt_tally_lump(tally));
    mt_ledger_entry *entry = mt_ledger_at(&tally->ledger, key);
    if (!entry)
        return mt_fail_memory();
    int64_t *sum = &entry->sums[is_chained];
    *sum = MIN(*sum + wait_ns, 4 * MT_MAX_NODE_NS);
    return MT_OK;
}

static inline mt_status count_part(mt_blame *blame, mt_history *history, const mt_wait_part *part,
                                   mt_wait_kind kind, int32_t job_site)
{
    const mt_origin *origin = &part->origin;
    if (!mt_ring_push(&history->parts, blame->most_parts))
        return mt_fail_memory();
    *mt_ring_back(&history->parts, 0) = *part;
    mt_ring_prefetch(&history->parts);
    mt_ledger_key by_rank = {origin->rank, 0, history->rank, kind};
    mt_ledger_key by_origin = {mt_pair(origin->region, origin->rank),
                               mt_pair(origin->site_before, origin->site_after), job_site, kind};
    MT_TRY(add_to(&blame->waits, by_rank, false, part->wait_ns));
    return add_to(&blame->origins, by_origin, origin->rank != part->awaited_rank, part->wait_ns);
}

/* The awaited rank's waits between its last meeting with the waiting one and its arrival. */
typedef struct {
    const mt_history *awaited;
    int32_t waiting_rank;
    int64_t since_ns, until_ns;
    size_t age;
} hindsight;

/* Latest first. A wait for the waiting rank was a meeting too; one that began there is its own. */
static const mt_wait_part *next_part(hindsight *look, int64_t *wait_ns)
{
    while (look->age < mt_ring_kept(&look->awaited->parts)) {
        const mt_wait_part *part = mt_ring_back(&look->awaited->parts, look->age++);
        if (part->end_ns > look->until_ns)
            continue;
        if (part->end_ns <= look->since_ns || part->awaited_rank == look->waiting_rank)
            break;
        *wait_ns = MIN(part->wait_ns, part->end_ns - look->since_ns);
        if (part->origin.rank != look->waiting_rank)
            return part;
    }
    return NULL;
}

typedef struct {
    mt_wait_part parts[MOST_CHAINS + 1]; /* latest first */
    size_t count;
} chain_list;

static bool is_same_origin(const mt_origin *a, const mt_origin *b)
{
    return a->rank == b->rank && a->site_before == b->site_before &&
           a->site_after == b->site_after && a->region == b->region;
}

/* With too many origins the smallest is dropped, so that it stays with the awaited rank. */
static void add_chain(chain_list *chains, const mt_origin *origin, int64_t wait_ns)
{
    size_t smallest = 0;
    for (size_t i = 0; i < chains->count; i++) {
        if (is_same_origin(&chains->parts[i].origin, origin)) {
            chains->parts[i].wait_ns += wait_ns;
            return;
        }
        smallest = chains->parts[i].wait_ns < chains->parts[smallest].wait_ns ? i : smallest;
    }
    if (chains->count == MOST_CHAINS) {
        if (chains->parts[smallest].wait_ns >= wait_ns)
            return;
        for (chains->count--; smallest < chains->count; smallest++)
            chains->parts[smallest] = chains->parts[smallest + 1];
    }
    chains->parts[chains->count++] = (mt_wait_part){.wait_ns = wait_ns, .origin = *origin};
}

static void find_chains(const mt_blame *blame, const mt_history *history, int32_t cause_rank,
                        int64_t cause_ns, int64_t wait_ns, chain_list *chains)
{
    const mt_meeting *met = &history->meetings[mt_meeting_slot(cause_rank)];
    met = met->time_ns > history->met_all.time_ns ? met : &history->met_all;
    hindsight look = {&blame->histories[cause_rank], history->rank, met->time_ns, cause_ns, 0};
    int64_t excess_ns = met->waited_ns - history->waited_ns, part_ns;
    while (excess_ns < wait_ns && next_part(&look, &part_ns))
        excess_ns += part_ns;
    excess_ns = MIN(excess_ns, wait_ns);
    look.age = 0;
    for (const mt_wait_part *part; excess_ns > 0 && (part = next_part(&look, &part_ns));) {
        add_chain(chains, &part->origin, MIN(part_ns, excess_ns));
        excess_ns -= part_ns;
    }
}

/* Takes out what the rank has already been counted as waiting, and remembers the rest. */
static int64_t claim(mt_history *history, mt_interval wait)
{
    mt_interval joined = {wait.start_ns, wait.end_ns, 0};
    int64_t free_ns = wait.end_ns - wait.start_ns;
    for (; history->wait_count > 0; history->wait_count--) {
        const mt_interval *last = &history->waits[history->wait_count - 1];
        if (last->end_ns <= wait.start_ns)
            break;
        int64_t overlap_ns = MIN(last->end_ns, wait.end_ns) - MAX(last->start_ns, wait.start_ns);
        free_ns -= MAX(MIN(overlap_ns, last->wait_ns), 0);
        joined = (mt_interval){MIN(joined.start_ns, last->start_ns),
                               MAX(joined.end_ns, last->end_ns), joined.wait_ns + last->wait_ns};
    }
    if (history->wait_count == MT_RECENT_WAITS) { /* the older half becomes one */
        const size_t half = MT_RECENT_WAITS / 2;
        history->waits[0].end_ns = history->waits[half].end_ns;
        for (size_t i = 1; i <= half; i++)
            history->waits[0].wait_ns += history->waits[i].wait_ns;
        for (size_t i = 1; i < half; i++)
            history->waits[i] = history->waits[half + i];
        history->wait_count = half;
    }
    int64_t claimed_ns = MAX(MIN(wait.wait_ns, free_ns), 0);
    joined.wait_ns += claimed_ns;
    history->waits[history->wait_count++] = joined;
    return claimed_ns;
}

/* Nearly every wait lies in the same bin as the one before, which saves dividing. */
static void add_to_bins(mt_blame *blame, const mt_history *history, const mt_interval *wait)
{
    const mt_timeline_totals *shape = &blame->merge->result->totals;
    int64_t bin_start_ns = blame->bin * shape->bin_ns;
    if (wait->start_ns >= bin_start_ns && wait->end_ns <= bin_start_ns + shape->bin_ns) {
        history->wait_bins_ns[blame->bin] += wait->wait_ns;
        return;
    }
    mt_bins_add(shape, blame->merge->wait_bins_ns, history->rank, wait->start_ns, wait->end_ns,
                wait->wait_ns);
    blame->bin = MAX(MIN(wait->end_ns / shape->bin_ns, shape->bins - 1), 0);
}

/* Counts the wait, but for what another thread of the rank has already waited in that time. */
static mt_status count_wait(mt_blame *blame, mt_history *history, const mt_outcome *outcome,
                            int32_t site)
{
    mt_interval wait = outcome->wait;
    mt_wait_kind kind = outcome->kind;
    int32_t cause_rank = outcome->cause_rank;
    if ((wait.wait_ns = claim(history, wait)) == 0)
        return MT_OK;
    chain_list chains;
    chains.count = 0;
    find_chains(blame, history, cause_rank, wait.end_ns, wait.wait_ns, &chains);
    int32_t job_site = mt_merge_site(blame->merge, history->rank, site);
    int64_t left_ns = wait.wait_ns;
    while (chains.count > 0) {
        mt_wait_part *part = &chains.parts[--chains.count];
        left_ns -= part->wait_ns;
        part->end_ns = wait.end_ns - left_ns;
        part->awaited_rank = cause_rank;
        MT_TRY(count_part(blame, history, part, kind, job_site));
    }
    if (left_ns > 0) {
        mt_origin origin = mt_history_origin(&blame->histories[cause_rank], outcome->cause_start,
                                             wait.end_ns - wait.start_ns);
        MT_TRY(count_part(blame, history, &(mt_wait_part){wait.end_ns, left_ns, origin, cause_rank},
                          kind, job_site));
    }
    history->waited_ns += wait.wait_ns;
    blame->wait_ns = MIN(blame->wait_ns + wait.wait_ns, 32 * MT_MAX_NODE_NS);
    add_to_bins(blame, history, &wait);
    return MT_OK;
}

mt_status mt_blame_take(mt_blame *blame, const mt_outcome *outcomes, size_t count)
{
    bool has_path = blame->merge->result->totals.whole;
    for (const mt_outcome *outcome = outcomes; outcome < outcomes + count; outcome++) {
        mt_history *history = &blame->histories[outcome->rank];
        if (outcome->cause_rank >= 0) {
            if (has_path)
                *(mt_jump *)mt_outbox_add(&blame->jumps_out, 0) =
                    (mt_jump){-outcome->wait.end_ns, outcome->rank, outcome->cause_rank};
            MT_TRY(count_wait(blame, history, outcome, mt_history_site(history, outcome->end)));
        }
        mt_meeting meeting = {mt_job_time_ns(history->clock, mt_moment_ns(outcome->end)),
                              history->waited_ns};
        if (outcome->meets_all)
            history->met_all = meeting;
        for (uint32_t slots = outcome->met_slots; slots; slots &= slots - 1)
            history->meetings[__builtin_ctz(slots)] = meeting;
    }
    return MT_OK;
}

/* The last rank is known only if all reached MPI_Finalize with their timelines. */
static mt_status wait_at_finalize(mt_blame *blame, int32_t last_rank)
{
    const mt_merge *merge = blame->merge;
    for (int32_t rank = 0; rank < merge->rank_count; rank++)
        if (!merge->ranks[rank].finalized || merge->ranks[rank].is_cut)
            return MT_OK;
    int64_t last_ns = mt_merge_end_ns(merge, last_rank);
    for (int32_t rank = 0; rank < merge->rank_count; rank++) {
        int64_t start_ns = mt_merge_end_ns(merge, rank);
        if (start_ns >= last_ns)
            continue;
        mt_outcome outcome = {.cause_rank = last_rank,
                              .wait = {start_ns, last_ns, last_ns - start_ns},
                              .cause_start = merge->ranks[last_rank].end_ns << MT_MOMENT_BITS,
                              .kind = MT_WAIT_FINALIZE};
        MT_TRY(count_wait(blame, &blame->histories[rank], &outcome, merge->ranks[rank].last_site));
        mt_bins_add(&merge->result->totals, merge->idle_bins_ns, rank, start_ns, last_ns,
                    last_ns - start_ns);
    }
    return MT_OK;
}

mt_status mt_blame_open(mt_blame *blame, mt_merge *merge)
{
    blame->merge = merge;
    blame->most_parts = mt_ring_share(JOB_PARTS, merge->rank_count, FEWEST_PARTS, MOST_PARTS);
    if (!(blame->histories = calloc((size_t)merge->rank_count, sizeof(mt_history))))
        return mt_fail_memory();
    for (int32_t rank = 0; rank < merge->rank_count; rank++) {
        mt_history *history = &blame->histories[rank];
        if (!merge->ranks[rank].has_timeline)
            continue;
        history->rank = rank;
        history->clock = mt_merge_clock(merge, rank);
        history->wait_bins_ns = mt_bins_lane(&merge->result->totals, merge->wait_bins_ns, rank);
        mt_history_start_spans(history, merge);
    }
    mt_mail_open(&blame->jumps, sizeof(mt_jump), 1, &merge->scratch);
    return mt_outbox_open(&blame->jumps_out, &blame->jumps);
}

mt_status mt_blame_finish(mt_blame *blame, mt_outbox *segments)
{
    mt_merge *merge = blame->merge;
    int32_t last_rank = 0;
    for (int32_t rank = 1; rank < merge->rank_count; rank++)
        if (mt_merge_end_ns(merge, rank) > mt_merge_end_ns(merge, last_rank))
            last_rank = rank;
    MT_TRY(wait_at_finalize(blame, last_rank));
    MT_TRY(mt_mail_status(&merge->mail[MT_MAIL_SPANS]));
    merge->result->totals.wait_ns = blame->wait_ns;
    MT_TRY(mt_tally_list(blame));
    if (!merge->result->totals.whole)
        return MT_OK;
    mt_outbox_flush(&blame->jumps_out);
    mt_mail_sort(&blame->jumps);
    MT_TRY(mt_path_walk(blame, segments, last_rank));
    return mt_mail_status(&blame->jumps);
}

void mt_blame_close(mt_blame *blame)
{
    for (int32_t rank = 0; blame->histories && rank < blame->merge->rank_count; rank++) {
        if (!blame->merge->ranks[rank].has_timeline)
            continue;
        mt_inbox_close(&blame->histories[rank].spans);
        free(blame->histories[rank].parts.rows);
    }
    mt_outbox_close(&blame->jumps_out);
    mt_mail_close(&blame->jumps);
    free(blame->waits.ledger.slots);
    free(blame->origins.ledger.slots);
    free(blame->histories);
}
