/* Ranks that wait for a different rank each time, so that the totals look even. */
#include "findings/origins.h"

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_MOVING_IMBALANCE, &stake) ||
        !mt_stake_replay_balance(context, &stake, MT_WITH_BALANCE))
        return;
    mt_origin_add(context, &stake, mt_origin_worst(context->job, stake.rank, MT_ABSENT),
                  mt_finding_print(context, "The rank that the others wait for keeps changing%s.",
                                   mt_stake_in(context, &stake, "; it is late mostly from ")),
                  "The ranks' totals do not show this part of the imbalance.",
                  "Balance each step or phase on its own, hand work out as ranks become free, or "
                  "synchronise less often so that the differences cancel.");
}

const mt_finding_kind mt_moving_imbalance_finding = {.name = "moving_imbalance", .find = find};
