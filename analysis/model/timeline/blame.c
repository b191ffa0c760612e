/* A rank that came late had perhaps been held up itself. As far as it had waited longer than the
 * waiting rank since the two last met, the wait passes on to the origins of its waits. */
#include <stdlib.h>

#include "model/timeline/sweep.h"

enum { MOST_CHAINS = 8, MOST_TALLIED_ROWS = 1 << 19 };

static int magnitude_of(const mt_ledger_entry *entry)
{
    return 63 - __builtin_clzll((uint64_t)(entry->sums[0] + entry->sums[1]) | 1);
}

/* A key's `a` and `b` name the cause. Without them, a row says only who waited, or where. */
static mt_status lump_smaller_half(mt_tally *tally)
{
    size_t counts[64] = {0};
    MT_LEDGER_EACH (entry, &tally->ledger)
        counts[magnitude_of(entry)]++;
    int largest = 0;
    for (size_t lumped = counts[0]; 2 * lumped < tally->ledger.count;)
        lumped += counts[++largest];
    mt_ledger kept = {0};
    MT_LEDGER_EACH (entry, &tally->ledger) {
        mt_ledger_key lumped = {-1, -1, entry->key.c, entry->key.d};
        mt_ledger_entry *sum =
            mt_ledger_at(&kept, magnitude_of(entry) > largest ? entry->key : lumped);
        if (!sum) {
            free(kept.slots);
            return mt_fail_memory();
        }
        sum->sums[0] += entry->sums[0];
        sum->sums[1] += entry->sums[1];
    }
    free(tally->ledger.slots);
    *tally = (mt_tally){kept, 2 * kept.count};
    return MT_OK;
}

static inline mt_status add_to(mt_tally *tally, mt_ledger_key key, bool is_chained, int64_t wait_ns)
{
    if (tally->ledger.count >= MAX(tally->limit, MOST_TALLIED_ROWS))
        MT_TRY(lump_smaller_half(tally));
    mt_ledger_entry *entry = mt_ledger_at(&tally->ledger, key);
    if (!entry)
        return mt_fail_memory();
    int64_t *sum = &entry->sums[is_chained];
    *sum = MIN(*sum + wait_ns, 4 * MT_MAX_NODE_NS);
    return MT_OK;
}

static inline mt_status count_part(mt_sweep *sweep, mt_track *track, const mt_wait_part *part,
                                   mt_wait_kind kind, int32_t job_site)
{
    const mt_origin *origin = &part->origin;
    if (!mt_ring_push(&track->parts, sweep->most_parts))
        return mt_fail_memory();
    *mt_ring_back(&track->parts, 0) = *part;
    mt_ring_prefetch(&track->parts);
    mt_ledger_key by_rank = {origin->rank, 0, track->rank, kind};
    mt_ledger_key by_origin = {mt_pair(origin->region, origin->rank),
                               mt_pair(origin->site_before, origin->site_after), job_site, kind};
    MT_TRY(add_to(&sweep->waits, by_rank, false, part->wait_ns));
    return add_to(&sweep->origins, by_origin, origin->rank != part->awaited_rank, part->wait_ns);
}

/* The awaited rank's waits between its last meeting with the waiting one and its arrival. */
typedef struct {
    const mt_track *awaited;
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

static void find_chains(const mt_sweep *sweep, const mt_track *track, const mt_cause *cause,
                        int64_t wait_ns, chain_list *chains)
{
    const mt_meeting *met = &track->meetings[mt_meeting_slot(cause->rank)];
    met = met->time_ns > track->met_all.time_ns ? met : &track->met_all;
    hindsight look = {&sweep->tracks[cause->rank], track->rank, met->time_ns, cause->time_ns, 0};
    int64_t excess_ns = met->waited_ns - track->waited_ns, part_ns;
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
static int64_t claim(mt_track *track, mt_interval wait)
{
    mt_interval joined = {wait.start_ns, wait.end_ns, 0};
    int64_t free_ns = wait.end_ns - wait.start_ns;
    for (; track->wait_count > 0; track->wait_count--) {
        const mt_interval *last = &track->waits[track->wait_count - 1];
        if (last->end_ns <= wait.start_ns)
            break;
        int64_t overlap_ns = MIN(last->end_ns, wait.end_ns) - MAX(last->start_ns, wait.start_ns);
        free_ns -= MAX(MIN(overlap_ns, last->wait_ns), 0);
        joined = (mt_interval){MIN(joined.start_ns, last->start_ns),
                               MAX(joined.end_ns, last->end_ns), joined.wait_ns + last->wait_ns};
    }
    if (track->wait_count == MT_RECENT_WAITS) { /* the older half becomes one */
        const size_t half = MT_RECENT_WAITS / 2;
        track->waits[0].end_ns = track->waits[half].end_ns;
        for (size_t i = 1; i <= half; i++)
            track->waits[0].wait_ns += track->waits[i].wait_ns;
        for (size_t i = 1; i < half; i++)
            track->waits[i] = track->waits[half + i];
        track->wait_count = half;
    }
    int64_t claimed_ns = MAX(MIN(wait.wait_ns, free_ns), 0);
    joined.wait_ns += claimed_ns;
    track->waits[track->wait_count++] = joined;
    return claimed_ns;
}

/* Nearly every wait lies in the same bin as the one before, which saves dividing. */
static void add_to_bins(mt_sweep *sweep, const mt_track *track, const mt_interval *wait)
{
    const mt_timeline_totals *shape = &sweep->merge->result->totals;
    int64_t bin_start_ns = sweep->bin * shape->bin_ns;
    if (wait->start_ns >= bin_start_ns && wait->end_ns <= bin_start_ns + shape->bin_ns) {
        track->wait_bins_ns[sweep->bin] += wait->wait_ns;
        return;
    }
    mt_bins_add(shape, sweep->merge->wait_bins_ns, track->rank, wait->start_ns, wait->end_ns,
                wait->wait_ns);
    sweep->bin = MAX(MIN(wait->end_ns / shape->bin_ns, shape->bins - 1), 0);
}

mt_status mt_blame_wait(mt_sweep *sweep, mt_track *track, mt_interval wait, mt_wait_kind kind,
                        int32_t site, const mt_cause *cause)
{
    mt_timeline *result = sweep->merge->result;
    if ((wait.wait_ns = claim(track, wait)) == 0)
        return MT_OK;
    chain_list chains;
    chains.count = 0;
    find_chains(sweep, track, cause, wait.wait_ns, &chains);
    int32_t job_site = mt_merge_site(sweep->merge, track->rank, site);
    int64_t left_ns = wait.wait_ns;
    while (chains.count > 0) {
        mt_wait_part *part = &chains.parts[--chains.count];
        left_ns -= part->wait_ns;
        part->end_ns = wait.end_ns - left_ns;
        part->awaited_rank = cause->rank;
        MT_TRY(count_part(sweep, track, part, kind, job_site));
    }
    if (left_ns > 0) {
        mt_origin origin = mt_track_origin(&sweep->tracks[cause->rank], cause->moment,
                                           wait.end_ns - wait.start_ns);
        MT_TRY(count_part(sweep, track, &(mt_wait_part){wait.end_ns, left_ns, origin, cause->rank},
                          kind, job_site));
    }
    track->waited_ns += wait.wait_ns;
    result->totals.wait_ns = MIN(result->totals.wait_ns + wait.wait_ns, 32 * MT_MAX_NODE_NS);
    add_to_bins(sweep, track, &wait);
    return MT_OK;
}

static int compare_waits(const void *left, const void *right)
{
    const mt_wait_row *a = left, *b = right;
    int order = MT_ORDER(mt_pair(a->rank, a->kind), mt_pair(b->rank, b->kind));
    return order ? order : MT_ORDER(a->cause_rank, b->cause_rank);
}

static int compare_origins(const void *left, const void *right)
{
    const mt_origin_row *a = left, *b = right;
    const int orders[] = {
        MT_ORDER(b->direct_ns + b->chained_ns, a->direct_ns + a->chained_ns),
        MT_ORDER(mt_pair(a->cause_rank, a->region), mt_pair(b->cause_rank, b->region)),
        MT_ORDER(mt_pair(a->site_after, a->site_before), mt_pair(b->site_after, b->site_before)),
        MT_ORDER(mt_pair(a->waiting_site, a->kind), mt_pair(b->waiting_site, b->kind)),
    };
    for (size_t i = 0; i < MT_COUNT(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

/* Several of a rank's sites may be one of the job's. */
static mt_status rename_origins(const mt_sweep *sweep, mt_ledger *renamed)
{
    const mt_merge *merge = sweep->merge;
    MT_LEDGER_EACH (entry, &sweep->origins.ledger) {
        mt_ledger_key key = entry->key;
        int32_t rank = mt_pair_low(key.a), region = mt_pair_high(key.a);
        if (rank >= 0) {
            const mt_timeline_rank *given = &merge->input->ranks[rank];
            key.a =
                mt_pair((size_t)region < given->region_count ? given->regions[region] : -1, rank);
            key.b = mt_pair(mt_merge_site(merge, rank, mt_pair_high(key.b)),
                            mt_merge_site(merge, rank, mt_pair_low(key.b)));
        }
        mt_ledger_entry *sum = mt_ledger_at(renamed, key);
        if (!sum)
            return mt_fail_memory();
        sum->sums[0] += entry->sums[0];
        sum->sums[1] += entry->sums[1];
    }
    return MT_OK;
}

static mt_status list_origins(const mt_ledger *origins, mt_timeline *result)
{
    MT_LEDGER_EACH (entry, origins) {
        mt_origin_row *row = mt_array_push(&result->origins);
        if (!row)
            return mt_fail_memory();
        *row = (mt_origin_row){.cause_rank = mt_pair_low(entry->key.a),
                               .site_before = mt_pair_high(entry->key.b),
                               .site_after = mt_pair_low(entry->key.b),
                               .region = mt_pair_high(entry->key.a),
                               .waiting_site = entry->key.c,
                               .kind = entry->key.d,
                               .direct_ns = entry->sums[0],
                               .chained_ns = entry->sums[1]};
    }
    MT_SORT(&result->origins, compare_origins);
    return MT_OK;
}

mt_status mt_blame_finish(mt_sweep *sweep)
{
    mt_timeline *result = sweep->merge->result;
    MT_LEDGER_EACH (entry, &sweep->waits.ledger) {
        mt_wait_row *row = mt_array_push(&result->waits);
        if (!row)
            return mt_fail_memory();
        *row = (mt_wait_row){entry->key.c, entry->key.d, mt_pair_low(entry->key.a), entry->sums[0]};
    }
    MT_SORT(&result->waits, compare_waits);
    mt_ledger renamed = {0};
    mt_status status = rename_origins(sweep, &renamed);
    if (status == MT_OK)
        status = list_origins(&renamed, result);
    free(renamed.slots);
    return status;
}
