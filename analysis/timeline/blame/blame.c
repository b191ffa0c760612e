#include "timeline/blame/blame.h"

#include <stdlib.h>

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
} wait_part;

/* The end of a call that depended on another rank, and how long this one had waited until then. */
typedef struct {
    int64_t time_ns, waited_ns;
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

static inline mt_status count_part(mt_blame *blame, blamed_rank *own, const wait_part *part,
                                   mt_wait_kind kind, int32_t job_site)
{
    if (!mt_ring_push(&own->parts, blame->most_parts))
        return mt_fail_memory();
    *mt_ring_back(&own->parts, 0) = *part;
    mt_ring_prefetch(&own->parts);
    mt_wait_key by_rank = {mt_origin_somewhere_on(part->origin.rank), own->history.rank, kind};
    MT_TRY(mt_wait_sums_add(&blame->by_rank, by_rank, false, part->wait_ns));
    return mt_wait_sums_add(&blame->by_site, (mt_wait_key){part->origin, job_site, kind},
                            part->origin.rank != part->awaited_rank, part->wait_ns);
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
        if (part->origin.rank != look->waiting_rank)
            return part;
    }
    return NULL;
}

typedef struct {
    wait_part parts[MOST_CHAINS + 1]; /* latest first */
    size_t count;
} chain_list;

static bool is_same_origin(const mt_origin *a, const mt_origin *b)
{
    return memcmp(a, b, sizeof *a) == 0;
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
    chains->parts[chains->count++] = (wait_part){.wait_ns = wait_ns, .origin = *origin};
}

static void find_chains(const mt_blame *blame, const blamed_rank *own, int32_t cause_rank,
                        int64_t cause_ns, int64_t wait_ns, chain_list *chains)
{
    const meeting *met = &own->meetings[mt_meeting_slot(cause_rank)];
    met = met->time_ns > own->met_all.time_ns ? met : &own->met_all;
    look_back look = {&blame->blamed[cause_rank], own->history.rank, met->time_ns, cause_ns, 0};
    int64_t excess_ns = met->waited_ns - own->waited_ns, part_ns;
    while (excess_ns < wait_ns && next_part(&look, &part_ns))
        excess_ns += part_ns;
    excess_ns = MIN(excess_ns, wait_ns);
    look.age = 0;
    for (const wait_part *part; excess_ns > 0 && (part = next_part(&look, &part_ns));) {
        add_chain(chains, &part->origin, MIN(part_ns, excess_ns));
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

static inline void add_to_totals(mt_blame *blame, blamed_rank *own, const mt_interval *wait)
{
    own->waited_ns += wait->wait_ns;
    blame->wait_ns = MIN(blame->wait_ns + wait->wait_ns, 32 * MT_MAX_NODE_NS);
    mt_bins_add(blame->bins, own->lane, wait->start_ns, wait->end_ns, wait->wait_ns);
}

/* What another thread of the rank has already waited in that time is left out. */
mt_status mt_blame_count(mt_blame *blame, const mt_outcome *outcome, int32_t site)
{
    blamed_rank *own = &blame->blamed[outcome->rank];
    mt_interval wait = outcome->wait;
    int32_t cause_rank = outcome->cause_rank;
    if ((wait.wait_ns = claim(own, wait)) == 0)
        return MT_OK;
    chain_list chains;
    chains.count = 0;
    find_chains(blame, own, cause_rank, wait.end_ns, wait.wait_ns, &chains);
    int32_t job_site = mt_rank_job_site(blame->ranks, outcome->rank, site);
    int64_t left_ns = wait.wait_ns;
    while (chains.count > 0) {
        wait_part *part = &chains.parts[--chains.count];
        left_ns -= part->wait_ns;
        part->end_ns = wait.end_ns - left_ns;
        part->awaited_rank = cause_rank;
        MT_TRY(count_part(blame, own, part, outcome->kind, job_site));
    }
    if (left_ns > 0) {
        mt_origin origin = mt_history_origin(&blame->blamed[cause_rank].history,
                                             outcome->cause_start, wait.end_ns - wait.start_ns);
        MT_TRY(count_part(blame, own, &(wait_part){wait.end_ns, left_ns, origin, cause_rank},
                          outcome->kind, job_site));
    }
    add_to_totals(blame, own, &wait);
    return MT_OK;
}

mt_status mt_blame_charge(mt_blame *blame, const mt_outcome *outcome, int32_t site,
                          int32_t awaited_rank)
{
    blamed_rank *own = &blame->blamed[outcome->rank];
    mt_interval wait = outcome->wait;
    int32_t cause_rank = outcome->cause_rank;
    if ((wait.wait_ns = claim(own, wait)) == 0)
        return MT_OK;
    wait_part part = {wait.end_ns, wait.wait_ns, mt_origin_somewhere_on(cause_rank), awaited_rank};
    if (cause_rank >= 0)
        part.origin =
            mt_history_origin(&blame->blamed[cause_rank].history, outcome->cause_start, 0);
    add_to_totals(blame, own, &wait);
    return count_part(blame, own, &part, outcome->kind,
                      mt_rank_job_site(blame->ranks, outcome->rank, site));
}

mt_status mt_blame_take(mt_blame *blame, const mt_outcome *outcomes, size_t count)
{
    for (const mt_outcome *outcome = outcomes; outcome < outcomes + count; outcome++) {
        blamed_rank *own = &blame->blamed[outcome->rank];
        if (outcome->cause_rank >= 0)
            MT_TRY(mt_blame_count(blame, outcome, mt_history_site(&own->history, outcome->end)));
        meeting met = {mt_job_time_ns(own->clock, mt_moment_ns(outcome->end)), own->waited_ns};
        if (outcome->meets_all)
            own->met_all = met;
        for (uint32_t slots = outcome->met_slots; slots; slots &= slots - 1)
            own->meetings[__builtin_ctz(slots)] = met;
    }
    return MT_OK;
}

mt_status mt_blame_open(mt_blame *blame, const mt_ranks *ranks, mt_shuffle *spans, mt_bins *bins)
{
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

mt_status mt_blame_list(const mt_blame *blame, mt_timeline *result)
{
    result->totals.wait_ns = blame->wait_ns;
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
    free(blame->blamed);
}
