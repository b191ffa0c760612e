/* Lost time whose cause the trace does not show. */
#include "findings/stake.h"

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_UNEXPLAINED, &stake))
        return;
    mt_stake_add(context, &stake, "Time is lost for a reason that the trace does not show.", "",
                 context->ledger.has_waits
                     ? "Look at that place on the timeline ('mpitally view')."
                     : "Record with a timeline, which shows who waits for whom.");
}

const mt_finding_kind mt_unexplained_finding = {
    .name = "unexplained", .find = find, .precedence = MT_FINDING_OF_SURROUNDINGS};
