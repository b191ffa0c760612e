/* More ranks or threads than the cores that they may run on. */
#include <string.h>

#include "findings/losses/cores.h"
#include "findings/stake.h"

static double crowded_ns(const mt_rank_account *account)
{
    return account->crowded_share * (account->preempted_ns + account->mpi_preempted_ns);
}

static void find(mt_finding_context *context)
{
    mt_stake stake;
    const mt_rank_account *worst = context->ledger.ranks.rows;
    MT_EACH (account, &context->ledger.ranks)
        if (crowded_ns(account) > crowded_ns(worst))
            worst = account;
    if (!worst->crowded_cpus || !mt_stake_of(context, MT_CAUSE_SHARED_CORE, &stake))
        return;
    mt_rank_list ranks = {0};
    MT_EACH (account, &context->ledger.ranks)
        if (account->rank->node == worst->rank->node && account->crowded_cpus &&
            strcmp(account->crowded_cpus, worst->crowded_cpus) == 0)
            mt_rank_list_add(&ranks, account->rank->rank);
    long cpus = mt_count_cpus(worst->crowded_cpus);
    bool are_threads = worst->crowd_threads > ranks.count;
    const char *who = mt_finding_ranks(context, &ranks);
    if (are_threads)
        who = mt_finding_print(context, "%d threads of %s", worst->crowd_threads, who);
    stake.rank = worst->rank->rank;
    mt_finding finding = mt_stake_finding(
        context, &stake,
        mt_finding_print(context, "%s share %ld core%s.", who, cpus, mt_words_plural(cpus)),
        mt_finding_print(
            context,
            "They may all run only on CPU%s %.100s. Rank %d waits for a core for %s%s outside MPI "
            "and %s inside.",
            mt_words_plural(cpus), worst->crowded_cpus, stake.rank,
            worst->times ? "" : "an estimated ", mt_words_ns(worst->preempted_ns).text,
            mt_words_ns(worst->mpi_preempted_ns).text),
        are_threads ? "Give each thread a core (mpirun --map-by slot:PE=THREADS, srun "
                      "--cpus-per-task), or start fewer threads."
                    : "Start no more ranks than cores, and bind each to its own (mpirun --bind-to "
                      "core).");
    finding.place =
        mt_finding_print(context, "node %.200s", context->job->nodes.rows[worst->rank->node].name);
    mt_finding_add(context, finding);
}

const mt_finding_kind mt_shared_core_finding = {.name = "shared_core", .find = find};
