/* Time in MPI that goes with the number of calls and messages. */
#include "findings/stake.h"

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_LATENCY, &stake) || stake.site < 0)
        return;
    mt_stake_replay_balance(context, &stake, MT_WITHOUT_LATENCY);
    const mt_job_site *site = &context->job->sites.rows[stake.site];
    double site_ns = 0, calls = (double)MAX(site->calls, 1);
    MT_EACH (loss, &context->ledger.losses)
        if (loss->cause == MT_CAUSE_LATENCY && loss->site == stake.site &&
            loss->form != MT_LOSS_IDLE)
            site_ns += loss->ns;
    mt_stake_add(
        context, &stake,
        mt_finding_print(context, "Time goes to the latency of MPI calls, most of all of %s.",
                         context->job->functions.rows[site->function].name),
        mt_finding_print(context,
                         "That call is made %s time%s in all, and each costs %s whatever its size.",
                         mt_words_count(calls).text, mt_words_plural(site->calls),
                         mt_words_ns(site_ns / calls).text),
        "Make fewer calls by putting several values into one, or start them without blocking and "
        "compute meanwhile.");
}

const mt_finding_kind mt_latency_finding = {.name = "latency", .find = find};
