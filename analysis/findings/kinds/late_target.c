/* One-sided calls that make no progress until their target enters MPI. */
#include "findings/origins.h"

static void find(mt_finding_context *context)
{
    mt_stake stake;
    const mt_origin_row *origin = mt_origin_worst(context->job, MT_ABSENT, MT_WAIT_LATE_TARGET);
    if (!origin || !mt_stake_of(context, MT_CAUSE_LATE_TARGET, &stake))
        return;
    mt_rank_list waiters = mt_origin_waiters(context->job, MT_WAIT_LATE_TARGET);
    stake.rank = origin->cause_rank;
    mt_origin_add(
        context, &stake, origin,
        mt_finding_print(
            context, "%s wait%s in one-sided calls until rank %d, their target, enters MPI.",
            mt_finding_ranks(context, &waiters), waiters.count == 1 ? "s" : "", stake.rank),
        "",
        "Let the target call MPI now and then (MPI_Iprobe will do), turn on the library's "
        "asynchronous progress, or make the window with MPI_Win_allocate.");
}

const mt_finding_kind mt_late_target_finding = {.name = "late_target", .find = find};
