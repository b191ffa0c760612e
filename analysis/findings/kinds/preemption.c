/* Ranks that wait for a core because other processes have it. */
#include <math.h>

#include "findings/stake.h"

static double off_ns(const mt_rank_account *account)
{
    return (1 - account->crowded_share) * (account->preempted_ns + account->mpi_preempted_ns);
}

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_PREEMPTION, &stake))
        return;
    const mt_rank_account *worst = context->ledger.ranks.rows;
    MT_EACH (account, &context->ledger.ranks)
        if (off_ns(account) > off_ns(worst))
            worst = account;
    stake.rank = worst->rank->rank;
    double life_ns = fmax((double)worst->rank->wall_ns * worst->threads, 1);
    mt_finding finding = mt_stake_finding(
        context, &stake, "Other processes take the job's cores.",
        mt_finding_print(context, "Rank %d could run but has no core for %s of its time.",
                         stake.rank, mt_words_percent(fmin(off_ns(worst) / life_ns, 1)).text),
        "Run on cores that are the job's alone, or see what else runs on that node. The program "
        "is not at fault.");
    finding.place =
        mt_finding_print(context, "node %.200s", context->job->nodes.rows[worst->rank->node].name);
    mt_finding_add(context, finding);
}

const mt_finding_kind mt_preemption_finding = {
    .name = "preemption", .find = find, .precedence = MT_FINDING_OF_SURROUNDINGS};
