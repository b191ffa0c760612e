/* Ranks that take longer for the same instructions. */
#include "findings/losses/balance.h"
#include "findings/stake.h"

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_SLOW_NODE, &stake))
        return;
    const mt_rank_account *worst = mt_ledger_rank(&context->ledger, stake.rank);
    mt_work_split split = mt_split_group(&context->ledger, worst ? worst->rank->group : 0);
    if (split.heavy.ranks.count == 0)
        return;
    const char *ranks = mt_finding_ranks(context, &split.heavy.ranks);
    mt_short_text longer = mt_words_percent(split.heavy.work_ns / split.light.work_ns - 1);
    stake.rank = split.busiest->rank->rank;
    mt_finding finding = mt_stake_finding(
        context, &stake,
        mt_finding_print(context, "The same work takes %s longer on %s.", longer.text, ranks),
        mt_finding_print(
            context, "A rank there runs %s instructions in %s; elsewhere %s take %s.",
            mt_words_count(split.heavy.instructions).text, mt_words_ns(split.heavy.work_ns).text,
            mt_words_count(split.light.instructions).text, mt_words_ns(split.light.work_ns).text),
        "Moving work would only hide it. Look for memory on another socket, a shared cache or "
        "core, a lower clock rate or denormal numbers; 'record -e memory' shows the first two.");
    if (split.node != MT_ABSENT) {
        const char *node = context->job->nodes.rows[split.node].name;
        finding.headline =
            mt_finding_print(context, "Node %.200s is slow: the same work takes %s longer there.",
                             node, longer.text);
        finding.place = mt_finding_print(context, "node %.200s, %s", node, ranks);
        finding.advice =
            "Run without that node; have its clock rate, memory and other load checked.";
    }
    mt_finding_add(context, finding);
}

const mt_finding_kind mt_slow_node_finding = {.name = "slow_node", .find = find};
