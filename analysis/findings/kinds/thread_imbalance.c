/* Threads that wait for others of their rank, which still have work. */
#include "findings/stake.h"

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (mt_stake_of(context, MT_CAUSE_THREAD_IMBALANCE, &stake))
        mt_stake_add(
            context, &stake,
            mt_finding_print(context, "On %s, some threads are idle while others still work%s.",
                             mt_stake_ranks(context, &stake), mt_stake_in(context, &stake, " in ")),
            "",
            "Give the threads equal shares, or hand the work out in small pieces "
            "(in OpenMP, schedule(dynamic)).");
}

const mt_finding_kind mt_thread_imbalance_finding = {.name = "thread_imbalance", .find = find};
