/* Lost time whose cause the trace does not show. */
#include "findings/stake.h"

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_UNEXPLAINED, &stake))
        return;
    const mt_job *job = context->job;
    const char *headline = "Time is lost for a reason that the trace does not show.";
    if (stake.site >= 0)
        headline = mt_finding_print(
            context, "Calls of %s take far longer than their data explains%s.",
            job->functions.rows[job->sites.rows[stake.site].function].name,
            context->ledger.has_waits ? "" : "; ranks may wait there for each other");
    mt_stake_add(
        context, &stake, headline, "",
        context->ledger.has_waits
            ? "Look at that place on the timeline ('mpitally view')."
            : "Record with a timeline ('mpitally record'), which shows who waits for whom.");
}

const mt_finding_kind mt_unexplained_finding = {
    .name = "unexplained", .find = find, .precedence = MT_FINDING_OF_SURROUNDINGS};
