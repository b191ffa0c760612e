#include "timeline/blame/blame.h"

#include <stdlib.h>

#include "base/rows.h"
#include "timeline/blame/history.h"
#include "timeline/engine/ring.h"

enum { MOST_CHAINS = 8, RECENT_WAITS = 16 };

/* How many of a rank's waits are kept: a share of the job's, within limits. */
enum { JOB_PARTS = 1 << 19, FEWEST_PARTS = 64, MOST_PARTS = 1024 };

/* The part of a wait that has one origin. */
typedef struct {
    int64_t end_ns, wait_ns;
    mt_origin origin;
    int32_t awaited_rank;
    int32_t delay;     /* of the origin */
    mt_wait_kind kind; /* for its culprits */
    bool is_lump;      /* of origins that were too many */
} wait_part;

/* The end of a call that depended on another rank, and how long this one had waited and computed.
 */
typedef struct {
    int64_t time_ns, waited_ns, compute_ns;
} meeting;

typedef struct mt_blamed_rank {
    const mt_node_clock *clock;
    int64_t waited_ns;
    int64_t *lane; /* of the bins */
    MT_RING(wait_part) parts;
    meeting met_all, meetings[MT_MEETING_SLOTS];
    size_t wait_count;
    mt_interval waits[RECENT_WAITS];
    mt_history history;
} blamed_rank;

/* The call whose wait is being counted. */
typedef struct {
    blamed_rank *own;
    mt_wait_kind kind;
    mt_waiting_place place; /* with the job's site */
    double weight;          /* if 0, it is only kept for the chains that lead through it */
    int64_t counted_ns;     /* with that weight */
} counting;

static inline mt_status count_part(mt_blame *blame, counting *call, const wait_part *part)
{
    blamed_rank *own = call->own;
    if (!mt_ring_push(&own->parts, blame->most_parts))
        return mt_fail_memory();
    *mt_ring_back(&own->parts, 0) = *part;
    mt_ring_prefetch(&own->parts);
    if (call->weight == 0)
        return MT_OK;
    int64_t wait_ns = call->weight == 1 ? part->wait_ns
                                        : (int64_t)MIN(call->weight * (double)part->wait_ns,
                                                       (double)MT_MAX_NODE_NS);
    int32_t rank = own->history.rank, origin_rank = part->origin.rank;
    mt_wait_key by_rank = {mt_origin_somewhere_on(origin_rank), rank, call->kind};
    call->counted_ns += wait_ns;
    MT_TRY(mt_wait_sums_add(&blame->by_rank, by_rank, false, wait_ns));
    MT_TRY(mt_delays_charge(blame->delays, part->delay, origin_rank, rank, part->kind, wait_ns));
    return mt_wait_sums_add(&blame->by_site,
                            (mt_wait_key){part->origin, call->place.site, call->kind},
                            origin_rank != part->awaited_rank, wait_ns);
}

/* The awaited rank's waits between its last meeting with the waiting one and its arrival. */
typedef struct {
    const blamed_rank *awaited;
    int32_t waiting_rank;
    int64_t since_ns, until_ns;
    size_t age;
} look_back;

/* Latest first. A wait for the waiting rank was a meeting too; one that began there is its own. */
static const wait_part *next_part(look_back *look, int64_t *wait_ns)
{
    while (look->age < mt_ring_kept(&look->awaited->parts)) {
        const wait_part *part = mt_ring_back(&look->awaited->parts, look->age++);
        if (part->end_ns > look->until_ns)
            continue;
        if (part->end_ns <= look->since_ns || part->awaited_rank == look->waiting_rank)
            break;
        *wait_ns = MIN(part->wait_ns, part->end_ns - look->since_ns);
        if (part->origin.rank != look->waiting_rank || part->is_lump)
            return part;
    }
    return NULL;
}

typedef struct {
    wait_part parts[MOST_CHAINS + 1]; /* latest first */
    size_t count;
    wait_part dropped; /* the sum of the origins that had no room, with the largest's delay */
    int64_t largest_dropped_ns;
} chain_list;

static bool is_same_origin(const mt_origin *a, const mt_origin *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static void drop_chain(chain_list *chains, const wait_part *part, int64_t wait_ns)
{
    chains->dropped.wait_ns += wait_ns;
    if (wait_ns <= chains->largest_dropped_ns)
        return;
    chains->largest_dropped_ns = wait_ns;
    chains->dropped.delay = part->delay;
}

/* With too many origins the smallest is dropped. */
static void add_chain(chain_list *chains, const wait_part *part, int64_t wait_ns)
{
    size_t smallest = 0;
    for (size_t i = 0; i < chains->count; i++) {
        if (is_same_origin(&chains->parts[i].origin, &part->origin) &&
            chains->parts[i].is_lump == part->is_lump) {
            chains->parts[i].wait_ns += wait_ns;
            return;
        }
        smallest = chains->parts[i].wait_ns < chains->parts[smallest].wait_ns ? i : smallest;
    }
    if (chains->count == MOST_CHAINS) {
        if (chains->parts[smallest].wait_ns >= wait_ns) {
            drop_chain(chains, part, wait_ns);
            return;
        }
        drop_chain(chains, &chains->parts[smallest], chains->parts[smallest].wait_ns);
        for (chains->count--; smallest < chains->count; smallest++)
            chains->parts[smallest] = chains->parts[smallest + 1];
    }
    chains->parts[chains->count++] = (wait_part){.wait_ns = wait_ns,
                                                 .origin = part->origin,
                                                 .delay = part->delay,
                                                 .kind = part->kind,
                                                 .is_lump = part->is_lump};
}

static void find_chains(const mt_blame *blame, const blamed_rank *own, const meeting *met,
                        int32_t cause_rank, const mt_interval *wait, chain_list *chains)
{
    int64_t cause_ns = wait->end_ns, wait_ns = wait->wait_ns;
    look_back look = {&blame->blamed[cause_rank], own->history.rank, met->time_ns, cause_ns, 0};
    int64_t excess_ns = met->waited_ns - own->waited_ns, part_ns;
    while (excess_ns < wait_ns && next_part(&look, &part_ns))
        excess_ns += part_ns;
    excess_ns = MIN(excess_ns, wait_ns);
    look.age = 0;
    for (const wait_part *part; excess_ns > 0 && (part = next_part(&look, &part_ns));) {
        add_chain(chains, part, MIN(part_ns, excess_ns));
        excess_ns -= part_ns;
    }
}

/* Takes out what the rank has already been counted as waiting, and remembers the rest. */
static inline int64_t claim(blamed_rank *own, mt_interval wait)
{
    mt_interval joined = {wait.start_ns, wait.end_ns, 0};
    int64_t free_ns = wait.end_ns - wait.start_ns;
    for (; own->wait_count > 0; own->wait_count--) {
        const mt_interval *last = &own->waits[own->wait_count - 1];
        if (last->end_ns <= wait.start_ns)
            break;
        int64_t overlap_ns = MIN(last->end_ns, wait.end_ns) - MAX(last->start_ns, wait.start_ns);
        free_ns -= MAX(MIN(overlap_ns, last->wait_ns), 0);
        joined = (mt_interval){MIN(joined.start_ns, last->start_ns),
                               MAX(joined.end_ns, last->end_ns), joined.wait_ns + last->wait_ns};
    }
    if (own->wait_count == RECENT_WAITS) { /* the older half becomes one */
        const size_t half = RECENT_WAITS / 2;
        own->waits[0].end_ns = own->waits[half].end_ns;
        for (size_t i = 1; i <= half; i++)
            own->waits[0].wait_ns += own->waits[i].wait_ns;
        for (size_t i = 1; i < half; i++)
            own->waits[i] = own->waits[half + i];
        own->wait_count = half;
    }
    int64_t claimed_ns = MAX(MIN(wait.wait_ns, free_ns), 0);
    joined.wait_ns += claimed_ns;
    own->waits[own->wait_count++] = joined;
    return claimed_ns;
}

static inline mt_status add_to_totals(mt_blame *blame, counting *call, const mt_interval *wait)
{
    call->own->waited_ns += wait->wait_ns;
    mt_bins_add(blame->bins, call->own->lane, wait->start_ns, wait->end_ns, wait->wait_ns);
    if (call->weight == 0)
        return MT_OK;
    blame->wait_ns = MIN(blame->wait_ns + call->counted_ns, 32 * MT_MAX_NODE_NS);
    if (call->kind == MT_WAIT_FINALIZE)
        return MT_OK;
    mt_path_wait *sum = mt_hash_at(&blame->by_path, call->place);
    if (!sum)
        return mt_fail_memory();
    sum->wait_ns = MIN(sum->wait_ns + call->counted_ns, 4 * MT_MAX_NODE_NS);
    return MT_OK;
}

/* In a call that ends where a timeline is thinned out, the last to come may not be seen. */
static inline double weight_of(const mt_ranks *ranks, const mt_outcome *outcome)
{
    int64_t end_ns = mt_moment_ns(outcome->end);
    if (!mt_rank_counts_at(ranks, outcome->rank, end_ns))
        return 0;
    if (!ranks->kept.is_thinned || outcome->kind == MT_WAIT_FINALIZE ||
        outcome->kind == MT_WAIT_UNFINISHED)
        return 1;
    if (mt_kept_part_at(&ranks->kept,
                        mt_job_time_ns(mt_rank_clock(ranks, outcome->rank), end_ns)) !=
        mt_kept_part_at(&ranks->kept, outcome->wait.end_ns))
        return 0;
    return mt_rank_weight(ranks, outcome->rank, outcome->wait.start_ns, outcome->wait.end_ns);
}

static inline counting begin_counting(mt_blame *blame, const mt_outcome *outcome,
                                      mt_waiting_place place)
{
    return (counting){&blame->blamed[outcome->rank],
                      outcome->kind,
                      {mt_rank_job_site(blame->ranks, outcome->rank, place.site), place.frame},
                      .weight = weight_of(blame->ranks, outcome)};
}

/* Whoever waits for a rank that a lock or a target held up, waits because of that. */
static bool is_passed_on(mt_wait_kind kind)
{
    return kind == MT_WAIT_LOCK || kind == MT_WAIT_LATE_TARGET;
}

/* The late rank's last wait for the waiting one, directly or along a chain, or NULL. The two met at
 * its end, though the waiting rank need not have noticed, as with a send or an unlock. */
static const wait_part *last_release(const blamed_rank *late, int32_t waiting_rank,
                                     int64_t since_ns, int64_t until_ns)
{
    for (size_t age = 0; age < mt_ring_kept(&late->parts); age++) {
        const wait_part *part = mt_ring_back(&late->parts, age);
        if (part->end_ns <= since_ns)
            break;
        if (part->end_ns <= until_ns &&
            (part->awaited_rank == waiting_rank || part->origin.rank == waiting_rank))
            return part;
    }
    return NULL;
}

/* The part of a wait that no earlier wait explains. */
static mt_status blame_awaited(mt_blame *blame, counting *call, const mt_outcome *outcome,
                               const meeting *met, int64_t wait_ns)
{
    const mt_interval *wait = &outcome->wait;
    mt_history *history = &blame->blamed[outcome->cause_rank].history;
    wait_part part = {
        wait->end_ns,
        wait_ns,
        mt_history_origin(history, outcome->cause_start, wait->end_ns - wait->start_ns),
        outcome->cause_rank,
        -1,
        .kind = call->kind};
    int64_t own_ns = MAX(outcome->compute_ns - met->compute_ns, 0);
    const wait_part *release = last_release(&blame->blamed[outcome->cause_rank], outcome->rank,
                                            met->time_ns, wait->end_ns);
    int64_t since_ns = release ? release->end_ns : met->time_ns;
    if (release) {
        if (is_passed_on(release->kind) && 2 * release->wait_ns >= wait_ns)
            part.kind = release->kind;
        int64_t end_ns = mt_job_time_ns(call->own->clock, mt_moment_ns(outcome->end));
        own_ns = MIN(
            own_ns,
            mt_history_lead_up(&call->own->history, outcome->end, end_ns - since_ns).compute_ns);
    }
    since_ns = MIN(since_ns, wait->start_ns);
    mt_lead_up lead_up = mt_history_lead_up(history, outcome->cause_start, wait->end_ns - since_ns);
    mt_lateness late = {outcome->rank,
                        outcome->cause_rank,
                        part.origin.site_before,
                        part.origin.site_after,
                        wait_ns,
                        since_ns,
                        wait->end_ns,
                        {lead_up.compute_ns, own_ns},
                        lead_up.call_frame,
                        lead_up.plausible_ns,
                        MAX(call->weight, 1)};
    MT_TRY(mt_delays_add(blame->delays, &late, &part.delay));
    return count_part(blame, call, &part);
}

/* What another thread of the rank has already waited in that time is left out. */
mt_status mt_blame_count(mt_blame *blame, const mt_outcome *outcome, mt_waiting_place place)
{
    counting call = begin_counting(blame, outcome, place);
    mt_interval wait = outcome->wait;
    int32_t cause_rank = outcome->cause_rank;
    if ((wait.wait_ns = claim(call.own, wait)) == 0)
        return MT_OK;
    const meeting *met = &call.own->meetings[mt_meeting_slot(cause_rank)];
    met = met->time_ns > call.own->met_all.time_ns ? met : &call.own->met_all;
    chain_list chains;
    chains.count = 0;
    chains.dropped.wait_ns = chains.largest_dropped_ns = 0;
    find_chains(blame, call.own, met, cause_rank, &wait, &chains);
    int64_t left_ns = wait.wait_ns;
    if (chains.dropped.wait_ns > 0) { /* it stays with the awaited rank, but keeps its code */
        chains.dropped.origin = mt_history_origin(
            &blame->blamed[cause_rank].history, outcome->cause_start, wait.end_ns - wait.start_ns);
        chains.dropped.kind = call.kind;
        chains.dropped.is_lump = true;
        chains.parts[chains.count++] = chains.dropped;
    }
    while (chains.count > 0) {
        wait_part *part = &chains.parts[--chains.count];
        left_ns -= part->wait_ns;
        part->end_ns = wait.end_ns - left_ns;
        part->awaited_rank = cause_rank;
        part->kind = is_passed_on(part->kind) ? part->kind : call.kind;
        MT_TRY(count_part(blame, &call, part));
    }
    if (left_ns > 0)
        MT_TRY(blame_awaited(blame, &call, outcome, met, left_ns));
    return add_to_totals(blame, &call, &wait);
}

/* In a wait that never ended, all that its origin did meanwhile counts, and nothing against it. */
static mt_status find_last_delay(mt_blame *blame, const mt_outcome *outcome, wait_part *part)
{
    int32_t rank = outcome->cause_rank;
    int64_t stop_ns =
        mt_job_time_ns(mt_rank_clock(blame->ranks, rank), mt_moment_ns(outcome->cause_start));
    int64_t busy_ns = MAX(MIN(stop_ns - outcome->wait.start_ns, part->wait_ns), 0);
    mt_lateness late = {outcome->rank,
                        rank,
                        part->origin.site_before,
                        part->origin.site_after,
                        part->wait_ns,
                        outcome->wait.start_ns,
                        part->end_ns,
                        {busy_ns, 0},
                        MT_NO_FRAME,
                        part->wait_ns,
                        1};
    return blame->ranks->facts[rank].has_timeline
               ? mt_delays_add(blame->delays, &late, &part->delay)
               : MT_OK;
}

mt_status mt_blame_charge(mt_blame *blame, const mt_outcome *outcome, int32_t site,
                          int32_t awaited_rank)
{
    counting call = begin_counting(blame, outcome, (mt_waiting_place){site, MT_NO_FRAME});
    mt_interval wait = outcome->wait;
    int32_t cause_rank = outcome->cause_rank;
    if ((wait.wait_ns = claim(call.own, wait)) == 0)
        return MT_OK;
    wait_part part = {wait.end_ns,  wait.wait_ns, mt_origin_somewhere_on(cause_rank),
                      awaited_rank, -1,           .kind = call.kind};
    if (cause_rank >= 0) {
        part.origin =
            mt_history_origin(&blame->blamed[cause_rank].history, outcome->cause_start, 0);
        MT_TRY(find_last_delay(blame, outcome, &part));
    }
    MT_TRY(count_part(blame, &call, &part));
    return add_to_totals(blame, &call, &wait);
}

mt_status mt_blame_take(mt_blame *blame, const mt_outcome *outcomes, size_t count)
{
    for (const mt_outcome *outcome = outcomes; outcome < outcomes + count; outcome++) {
        blamed_rank *own = &blame->blamed[outcome->rank];
        if (outcome->cause_rank >= 0) {
            const mt_span *span = mt_history_call(&own->history, outcome->end);
            MT_TRY(mt_blame_count(blame, outcome,
                                  span ? (mt_waiting_place){span->site, span->frame}
                                       : (mt_waiting_place){-1, MT_NO_FRAME}));
        }
        meeting met = {mt_job_time_ns(own->clock, mt_moment_ns(outcome->end)), own->waited_ns,
                       outcome->compute_ns};
        if (outcome->meets_all)
            own->met_all = met;
        for (uint32_t slots = outcome->met_slots; slots; slots &= slots - 1)
            own->meetings[__builtin_ctz(slots)] = met;
    }
    return MT_OK;
}

mt_status mt_blame_open(mt_blame *blame, const mt_ranks *ranks, mt_shuffle *spans, mt_bins *bins,
                        mt_delays *delays)
{
    blame->delays = delays;
    blame->ranks = ranks;
    blame->bins = bins;
    blame->most_parts = mt_ring_share(JOB_PARTS, ranks->count, FEWEST_PARTS, MOST_PARTS);
    if (!(blame->blamed = calloc((size_t)ranks->count, sizeof(blamed_rank))))
        return mt_fail_memory();
    for (int32_t rank = 0; rank < ranks->count; rank++) {
        blamed_rank *own = &blame->blamed[rank];
        own->clock = mt_rank_clock(ranks, rank);
        own->lane = mt_bins_lane(bins, rank);
        mt_history_open(&own->history, spans, rank, ranks->facts[rank].start_ns);
    }
    return MT_OK;
}

static int compare_paths(const void *left, const void *right)
{
    const mt_path_wait_row *a = left, *b = right;
    return a->site != b->site ? MT_ORDER(a->site, b->site) : MT_ORDER(a->frame, b->frame);
}

mt_status mt_blame_list(const mt_blame *blame, mt_timeline *result)
{
    result->totals.wait_ns = blame->wait_ns;
    MT_HASH_EACH (sum, &blame->by_path)
        MT_TRY(MT_APPEND(&result->path_waits, sum->key.site, sum->key.frame, sum->wait_ns));
    MT_SORT(&result->path_waits, compare_paths);
    MT_TRY(mt_wait_sums_list_waits(&blame->by_rank, result));
    return mt_wait_sums_list_origins(&blame->by_site, blame->ranks, result);
}

void mt_blame_close(mt_blame *blame)
{
    for (int32_t rank = 0; blame->blamed && rank < blame->ranks->count; rank++) {
        mt_shuffle_reader_close(&blame->blamed[rank].history.spans);
        free(blame->blamed[rank].parts.rows);
    }
    mt_hash_free(&blame->by_rank.rows);
    mt_hash_free(&blame->by_site.rows);
    mt_hash_free(&blame->by_path);
    free(blame->blamed);
}
