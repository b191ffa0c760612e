/* Time in MPI that goes with the size of the messages. */
#include "findings/stake.h"
#include "timeline/scan/sites.h"

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_BANDWIDTH, &stake))
        return;
    mt_stake_replay_balance(context, &stake, MT_WITHOUT_BANDWIDTH_LIMIT);
    const mt_job *job = context->job;
    double bytes = 0;
    MT_EACH (site, &job->sites)
        if (!(mt_site_traits(job->functions.rows[site->function].name) & MT_SITE_FILE))
            bytes += (double)MAX(site->bytes_sent, 0);
    double ranks = (double)context->ledger.ranks.count;
    mt_stake_add(
        context, &stake,
        mt_finding_print(context, "Time goes to moving data: the ranks send %s.",
                         mt_words_bytes(bytes).text),
        mt_finding_print(context, "A rank sends %s in %s of transfer.",
                         mt_words_bytes(bytes / ranks).text,
                         mt_words_ns(stake.form_ns[MT_LOSS_OWN] / ranks).text),
        job->nodes.count > 1
            ? "Send less (only what changed, or in lower precision), compute while it travels, or "
              "put the ranks that exchange most on one node."
            : "Send less (only what changed, or in lower precision), or let the ranks share the "
              "memory instead of copying it.");
}

const mt_finding_kind mt_bandwidth_finding = {.name = "bandwidth", .find = find};
