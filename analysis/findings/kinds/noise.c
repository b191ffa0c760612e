/* Short interruptions of single ranks, for which all the others then wait. */
#include "findings/stake.h"

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_NOISE, &stake))
        return;
    stake.site = MT_ABSENT;
    mt_stake_add(context, &stake,
                 "Other processes interrupt single ranks now and then, and the rest wait.", "",
                 "Leave a core of each node to the system, bind the ranks to the others, or "
                 "synchronise less often.");
}

const mt_finding_kind mt_noise_finding = {
    .name = "noise", .find = find, .precedence = MT_FINDING_OF_SURROUNDINGS};
