/* Ranks that spend their time in polls that find nothing. */
#include "findings/stake.h"

#define LEAST_SHARE 0.05

enum { MANY_POLLS = 1000 };

static void find(mt_finding_context *context)
{
    const mt_job *job = context->job;
    const mt_ledger *ledger = &context->ledger;
    const mt_job_rank *worst = ledger->ranks.rows->rank;
    double mean_ns = 0, polls = 0, tool_ns = 0;
    MT_EACH (account, &ledger->ranks) {
        mean_ns += (double)account->rank->poll_ns / (double)ledger->ranks.count;
        polls += (double)account->rank->polls;
        tool_ns += (double)MAX(account->rank->overhead_ns, 0) * (double)account->rank->polls /
                   (double)MAX(account->rank->calls, 1);
        if (account->rank->poll_ns > worst->poll_ns)
            worst = account->rank;
    }
    if (worst->polls < MANY_POLLS || !mt_finding_matters(context, mean_ns, LEAST_SHARE))
        return;
    mt_rank_list ranks = {0};
    MT_EACH (account, &ledger->ranks)
        if (account->rank->poll_ns >= worst->poll_ns / 2)
            mt_rank_list_add(&ranks, account->rank->rank);
    const mt_job_site *most = NULL;
    MT_EACH (site, &job->sites)
        if (!most || site->poll_ns > most->poll_ns)
            most = site;

    mt_stake stake;
    bool costs_time = mt_stake_of(context, MT_CAUSE_BUSY_POLLING, &stake);
    stake.gain_ns += tool_ns / MAX(ledger->threads, 1); /* recording them goes with them */
    mt_finding finding = mt_stake_finding(
        context, &stake,
        mt_finding_print(context, "%s poll%s busily: %s calls find nothing.",
                         mt_finding_ranks(context, &ranks), ranks.count == 1 ? "s" : "",
                         mt_words_count(polls).text),
        "", "Do more work between polls; with none to do, call MPI_Wait or MPI_Probe.");
    finding.evidence = mt_finding_print(
        context, "Rank %d spends %s, %s of its time, in fruitless polls. %s", worst->rank,
        mt_words_ns((double)worst->poll_ns).text,
        mt_words_percent((double)worst->poll_ns / (double)worst->wall_ns).text,
        costs_time ? finding.evidence
                   : "They mostly fill a wait, so fewer would hardly shorten the run.");
    finding.place = mt_finding_site(context, most, most ? most->polls : 0);
    finding.site = most ? (int32_t)(most - job->sites.rows) : MT_ABSENT;
    finding.rank = worst->rank;
    finding.gain_ns = costs_time ? finding.gain_ns : MT_ABSENT;
    mt_finding_add(context, finding);
}

const mt_finding_kind mt_busy_polling_finding = {.name = "busy_polling", .find = find};
