/* Steps of the main loop that get longer. */
#include "findings/stake.h"

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_SLOWDOWN, &stake))
        return;
    const mt_loop *loop = &context->job->timeline.loop;
    mt_stake_gain_own_time(context, &stake, loop->slowdown_ns);
    mt_finding finding = mt_stake_finding(
        context, &stake,
        mt_finding_print(context, "Steps get slower, from %s to %s%s.",
                         mt_words_ns((double)loop->early_ns).text,
                         mt_words_ns((double)loop->late_ns).text,
                         mt_stake_in(context, &stake, "; what grows is ")),
        mt_finding_print(context, "They grow over %s steps%s%s.",
                         mt_words_count((double)loop->steps).text, stake.rank < 0 ? "" : ", on ",
                         stake.rank < 0 ? "" : mt_stake_ranks(context, &stake)),
        "Look for a list or table that grows, data that lose their order, or a solver that needs "
        "ever more iterations.");
    finding.from_ns = loop->start_ns;
    finding.to_ns = loop->end_ns;
    mt_finding_add(context, finding);
}

const mt_finding_kind mt_slowdown_finding = {.name = "slowdown", .find = find};
