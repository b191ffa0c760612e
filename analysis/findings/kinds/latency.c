/* Time in MPI that goes with the number of calls and messages. */
#include <string.h>

#include "findings/stake.h"

/* A recorder that rested has all the time in MPI, but only some of the calls. */
static bool has_all_calls(const mt_job *job)
{
    MT_EACH (note, &job->notes)
        if (strstr(note->text, MT_NOTE_OF_RESTS))
            return false;
    return true;
}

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
    const char *each = mt_finding_print(
        context, "That call is made %s time%s in all, and each costs %s whatever its size.",
        mt_words_count(calls).text, mt_words_plural(site->calls),
        mt_words_ns(site_ns / calls).text);
    mt_stake_add(
        context, &stake,
        mt_finding_print(context, "Time goes to the latency of MPI calls, most of all of %s.",
                         context->job->functions.rows[site->function].name),
        has_all_calls(context->job) ? each : "",
        "Make fewer calls by putting several values into one, or start them without blocking and "
        "compute meanwhile.");
}

const mt_finding_kind mt_latency_finding = {.name = "latency", .find = find};
