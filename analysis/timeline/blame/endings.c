#include "timeline/blame/endings.h"

#include <stdlib.h>

#include "timeline/waits/unfinished.h"

enum { MOST_STEPS = 8 }; /* along a chain of stuck ranks; then the rest goes to its end */
enum { UNSEEN = -2, ON_THE_WAY = -3 }; /* in place of a chain's end */

/* The last rank is known only if all reached MPI_Finalize with their timelines. */
mt_status mt_blame_finalize(mt_blame *blame, mt_bins *bins)
{
    const mt_ranks *ranks = blame->ranks;
    if (ranks->input->ends_early)
        return MT_OK;
    for (int32_t rank = 0; rank < ranks->count; rank++)
        if (!ranks->facts[rank].finalized || ranks->facts[rank].is_cut)
            return MT_OK;
    int32_t last_rank = mt_ranks_last_active(ranks);
    int64_t last_ns = mt_rank_end_ns(ranks, last_rank);
    for (int32_t rank = 0; rank < ranks->count; rank++) {
        int64_t start_ns = mt_rank_end_ns(ranks, rank);
        if (start_ns >= last_ns)
            continue;
        mt_outcome outcome = {.rank = rank,
                              .cause_rank = last_rank,
                              .wait = {start_ns, last_ns, last_ns - start_ns},
                              .cause_start = mt_moment_at(ranks->facts[last_rank].end_ns),
                              .end = mt_moment_at(ranks->facts[rank].end_ns),
                              .compute_ns = ranks->facts[rank].compute_ns,
                              .kind = MT_WAIT_FINALIZE};
        MT_TRY(mt_blame_count(blame, &outcome,
                              (mt_waiting_place){ranks->facts[rank].last_site, MT_NO_FRAME}));
        mt_bins_add(bins, mt_bins_lane(bins, rank), start_ns, last_ns, last_ns - start_ns);
    }
    return MT_OK;
}

typedef struct {
    mt_blame *blame;
    int32_t *awaited; /* by rank */
    int32_t *ends;    /* where the chain through each rank ends; in a deadlock, that rank itself */
} chains;

/* Whom a rank passes the blame on to, or -1. A library may end a rank because its peer has died. */
static int32_t next_of(const chains *all, int32_t rank)
{
    const mt_ranks *ranks = all->blame->ranks;
    int32_t awaited = all->awaited[rank];
    if (awaited < 0 || !mt_rank_is_stuck(&ranks->facts[rank]))
        return -1;
    return !ranks->facts[rank].crashed || mt_rank_died_earlier_ns(ranks, awaited, rank) > 0
               ? awaited
               : -1;
}

static void find_end(const chains *all, int32_t first)
{
    int32_t last = first;
    while (all->ends[last] == UNSEEN && next_of(all, last) >= 0) {
        all->ends[last] = ON_THE_WAY;
        last = next_of(all, last);
    }
    if (all->ends[last] == UNSEEN)
        all->ends[last] = last;
    for (int32_t rank = last; all->ends[rank] == ON_THE_WAY; rank = next_of(all, rank))
        all->ends[rank] = rank;
    for (int32_t rank = first; all->ends[rank] == ON_THE_WAY; rank = next_of(all, rank))
        all->ends[rank] = all->ends[last];
}

/* The start of its unfinished call if it is stuck, else its end. On its node's clock. */
static int64_t stop_ns(const mt_rank_facts *facts)
{
    return mt_rank_is_stuck(facts) ? facts->unfinished.start_ns : facts->end_ns;
}

/* Takes the part of the outcome's wait up to until_ns out of it, and blames that on a rank. */
static mt_outcome cut_off(const mt_ranks *ranks, mt_outcome *rest, int64_t until_ns, int32_t cause)
{
    mt_outcome part = *rest;
    part.cause_rank = cause;
    part.cause_start = cause < 0 ? 0 : mt_moment_at(stop_ns(&ranks->facts[cause]));
    part.wait.end_ns = rest->wait.start_ns = MIN(until_ns, rest->wait.end_ns);
    part.wait.wait_ns =
        mt_part_before(until_ns, part.wait.start_ns, rest->wait.end_ns, rest->wait.wait_ns);
    rest->wait.wait_ns -= part.wait.wait_ns;
    return part;
}

/* A rank in the chain is to blame until it got stuck itself. */
static mt_status blame_chain(const chains *all, int32_t rank)
{
    const mt_ranks *ranks = all->blame->ranks;
    const mt_unfinished_call *call = &ranks->facts[rank].unfinished;
    int64_t start_ns = mt_job_time_ns(mt_rank_clock(ranks, rank), call->start_ns);
    int64_t end_ns = mt_rank_end_ns(ranks, rank);
    mt_outcome rest = {.end = mt_moment_at(ranks->facts[rank].end_ns),
                       .rank = rank,
                       .wait = {start_ns, end_ns, end_ns - mt_rank_active_until_ns(ranks, rank)},
                       .kind = MT_WAIT_UNFINISHED};
    int32_t awaited = all->awaited[rank], cause = awaited;
    for (int step = 0; step < MOST_STEPS && cause >= 0 && all->ends[cause] != cause; step++) {
        int64_t stuck_ns =
            mt_job_time_ns(mt_rank_clock(ranks, cause), stop_ns(&ranks->facts[cause]));
        if (stuck_ns > rest.wait.start_ns && cause != rank) {
            mt_outcome part = cut_off(ranks, &rest, stuck_ns, cause);
            MT_TRY(mt_blame_charge(all->blame, &part, call->site, awaited));
        }
        cause = next_of(all, cause);
    }
    cause = cause < 0 ? cause : all->ends[cause];
    mt_outcome part = cut_off(ranks, &rest, end_ns, cause == rank ? awaited : cause);
    return mt_blame_charge(all->blame, &part, call->site, awaited);
}

static mt_status blame_chains(const chains *all, mt_shuffle *standings)
{
    const mt_ranks *ranks = all->blame->ranks;
    MT_TRY(mt_find_awaited(ranks, standings, all->awaited));
    for (int32_t rank = 0; rank < ranks->count; rank++)
        all->ends[rank] = UNSEEN;
    for (int32_t rank = 0; rank < ranks->count; rank++)
        find_end(all, rank);
    for (int32_t rank = 0; rank < ranks->count; rank++)
        if (ranks->facts[rank].unfinished.awaits_others)
            MT_TRY(blame_chain(all, rank));
    return MT_OK;
}

mt_status mt_blame_unfinished(mt_blame *blame, mt_shuffle *standings)
{
    size_t count = (size_t)blame->ranks->count;
    chains all = {blame, calloc(count, sizeof(int32_t)), calloc(count, sizeof(int32_t))};
    mt_status status = all.awaited && all.ends ? blame_chains(&all, standings) : mt_fail_memory();
    free(all.awaited);
    free(all.ends);
    return status;
}
