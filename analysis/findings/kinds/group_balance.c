/* Ranks that wait for ranks with another job: for a master, PME ranks or I/O servers. */
#include <math.h>

#include "findings/origins.h"

typedef struct {
    mt_rank_list ranks;
    double work_ns; /* of the mean rank */
} group;

static group gather(const mt_ledger *ledger, int32_t number, bool is_other)
{
    group found = {0};
    MT_EACH (account, &ledger->ranks)
        if ((account->rank->group != number) == is_other) {
            mt_rank_list_add(&found.ranks, account->rank->rank);
            found.work_ns += account->work_ns;
        }
    found.work_ns /= fmax((double)found.ranks.count, 1);
    return found;
}

static const mt_rank_account *busiest_rank(const mt_ledger *ledger)
{
    const mt_rank_account *busiest = ledger->ranks.rows;
    MT_EACH (account, &ledger->ranks)
        if (account->work_ns > busiest->work_ns)
            busiest = account;
    return busiest;
}

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_GROUP_BALANCE, &stake))
        return;
    const mt_ledger *ledger = &context->ledger;
    const mt_rank_account *worst = mt_ledger_rank(ledger, stake.rank);
    worst = worst ? worst : busiest_rank(ledger);
    group late = gather(ledger, worst->rank->group, false);
    group others = gather(ledger, worst->rank->group, true);
    if (others.ranks.count == 0)
        return;
    const char *those = mt_finding_ranks(context, &late.ranks);
    const char *waiters = mt_finding_ranks(context, &others.ranks);
    bool is_uneven = late.work_ns > 1.1 * others.work_ns;
    stake.rank = worst->rank->rank;
    if (is_uneven)
        mt_stake_replay_balance(context, &stake, MT_WITH_GROUP_BALANCE);
    mt_origin_add(
        context, &stake, mt_origin_worst(context->job, stake.rank, MT_ABSENT),
        mt_finding_print(context, "%s wait%s for %s, which %s another job%s.", waiters,
                         others.ranks.count == 1 ? "s" : "", those,
                         late.ranks.count == 1 ? "has" : "have",
                         mt_stake_in(context, &stake, ": ")),
        mt_finding_print(context, "A rank with that job computes for %s, one of the others for %s.",
                         mt_words_ns(late.work_ns).text, mt_words_ns(others.work_ns).text),
        is_uneven ? mt_finding_print(context,
                                     "Give that job more of the ranks, or move part of it to %s.",
                                     waiters)
                  : "The groups have about as much to do, but not at the same time: let one work "
                    "ahead of the other.");
}

const mt_finding_kind mt_group_balance_finding = {.name = "group_balance", .find = find};
