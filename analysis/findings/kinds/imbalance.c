/* Ranks that wait because others have more to do, all through the run. */
#include "findings/losses/balance.h"
#include "findings/origins.h"

static const char *headline(mt_finding_context *context, const mt_stake *stake,
                            const mt_work_split *split)
{
    double ratio = split->heavy.work_ns / split->light.work_ns;
    const char *how = ratio > 100 ? "all the work"
                      : ratio < 2 ? mt_finding_print(context, "%.0f%% longer", 100 * (ratio - 1))
                                  : mt_finding_print(context, "%.1f times as long", ratio);
    bool one = split->heavy.ranks.count == 1;
    const char *verb = ratio > 100 ? (one ? "does nearly" : "do nearly")
                       : one       ? "computes"
                                   : "compute";
    const mt_rank_list *light = &split->light.ranks;
    return mt_finding_print(context, "%s wait%s because %s %s %s%s.",
                            light->cut ? "the other ranks" : mt_finding_ranks(context, light),
                            light->count == 1 ? "s" : "",
                            mt_finding_ranks(context, &split->heavy.ranks), verb, how,
                            mt_stake_in(context, stake, ", mostly in "));
}

static const char *evidence(mt_finding_context *context, const mt_work_split *split)
{
    bool one = split->light.ranks.count == 1;
    const char *text =
        mt_finding_print(context, "Rank %d computes for %s, %s for %s%s.",
                         split->busiest->rank->rank, mt_words_ns(split->busiest->work_ns).text,
                         one ? mt_finding_ranks(context, &split->light.ranks) : "those that wait",
                         mt_words_ns(split->light.work_ns).text, one ? "" : " on average");
    if (split->heavy.instructions > 0 && split->light.instructions > 0)
        text = mt_finding_print(context, "%s It is more work: %s instructions a rank, against %s.",
                                text, mt_words_count(split->heavy.instructions).text,
                                mt_words_count(split->light.instructions).text);
    if (split->node != MT_ABSENT)
        return mt_finding_print(context, "%s The slow ranks are just those of node %.200s.", text,
                                context->job->nodes.rows[split->node].name);
    return text;
}

static const char *advice(mt_finding_context *context, const mt_stake *stake,
                          const mt_work_split *split)
{
    const char *heavy =
        split->heavy.ranks.cut ? "those ranks" : mt_finding_ranks(context, &split->heavy.ranks);
    if (!split->busiest->times)
        return mt_finding_print(context,
                                "Move work from %s to the others, unless it is I/O or sleep, which "
                                "this trace does not tell apart from work.",
                                heavy);
    if (stake->alone_ns > stake->ns / 2)
        return mt_finding_print(
            context, "The others do not run that code: share it out, or give %s less of the rest.",
            heavy);
    return mt_finding_print(
        context, "Move work from %s to the others. Faster MPI calls would not help.", heavy);
}

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_IMBALANCE, &stake) ||
        !mt_stake_replay_balance(context, &stake, MT_WITH_BALANCE))
        return;
    const mt_rank_account *worst = mt_ledger_rank(&context->ledger, stake.rank);
    mt_work_split split = mt_split_group(&context->ledger, worst ? worst->rank->group : 0);
    if (split.heavy.ranks.count == 0)
        return;
    stake.rank = split.busiest->rank->rank;
    mt_origin_add(context, &stake, mt_origin_worst(context->job, stake.rank, MT_ABSENT),
                  headline(context, &stake, &split), evidence(context, &split),
                  advice(context, &stake, &split));
}

const mt_finding_kind mt_imbalance_finding = {.name = "imbalance", .find = find};
