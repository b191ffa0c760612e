/* Threads that queue for a mutex, or ranks for a lock on a window. */
#include "findings/origins.h"

static void add_window(mt_finding_context *context, mt_stake *stake, const mt_origin_row *origin)
{
    mt_rank_list waiters = mt_origin_waiters(context->job, MT_WAIT_LOCK);
    stake->rank = origin->cause_rank;
    mt_origin_add(
        context, stake, origin,
        mt_finding_print(
            context, "%s wait%s for a lock on a window, longest while rank %d holds it.",
            mt_finding_ranks(context, &waiters), waiters.count == 1 ? "s" : "", origin->cause_rank),
        "",
        "Compute outside the lock, or take it as MPI_LOCK_SHARED and update with atomic calls such "
        "as MPI_Accumulate.");
}

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_LOCK_CONTENTION, &stake))
        return;
    const mt_origin_row *origin = mt_origin_worst(context->job, MT_ABSENT, MT_WAIT_LOCK);
    if (origin && stake.state_ns[MT_DOING_LOCK] < stake.ns / 2)
        add_window(context, &stake, origin);
    else
        mt_stake_add(context, &stake,
                     mt_finding_print(context, "On %s, threads queue for a lock%s.",
                                      mt_stake_ranks(context, &stake),
                                      mt_stake_in(context, &stake, " in ")),
                     "",
                     "Do the work outside the lock, or give each thread data of its own and "
                     "combine them afterwards.");
}

const mt_finding_kind mt_lock_contention_finding = {.name = "lock_contention", .find = find};
