#include "findings/losses/balance.h"

#include <math.h>

#include "findings/losses/waits.h"

/* Samples can put this share of the waits for a preempted rank down to its work. */
#define MISTAKEN_SHARE 0.04

/* Totals that explain less of the waiting than this are uneven by chance, and those that explain
 * nearly all of it explain the rest too. */
#define LEAST_LASTING 0.25
#define NEARLY_ALL 0.7

/* Ranks can only take turns by messages. */
#define LEAST_BY_MESSAGES 0.15

typedef struct {
    double ranks, sum_ns;
    const mt_rank_account *busiest;
} group_work;
typedef MT_ARRAY(group_work) group_works;

static void add_to_class(mt_rank_class *class, const mt_rank_account *account)
{
    double instructions = (double)account->metrics->compute_instructions;
    bool is_counted = instructions > 0 && (class->ranks.count == 0 || class->instructions > 0);
    mt_rank_list_add(&class->ranks, account->rank->rank);
    double weight = 1 / (double)class->ranks.count;
    class->work_ns += weight * (account->work_ns - class->work_ns);
    class->instructions =
        is_counted ? class->instructions + weight * (instructions - class->instructions) : 0;
}

mt_work_split mt_split_group(const mt_ledger *ledger, int32_t group)
{
    mt_work_split split = {.node = MT_ABSENT};
    mt_rank_class all = {0};
    MT_EACH (account, &ledger->ranks)
        if (account->rank->group == group) {
            add_to_class(&all, account);
            if (!split.busiest || account->work_ns > split.busiest->work_ns)
                split.busiest = account;
        }
    if (!split.busiest)
        return split;
    int32_t node = split.busiest->rank->node;
    split.node = ledger->job->nodes.rows[node].ranks > 1 ? node : MT_ABSENT;
    MT_EACH (account, &ledger->ranks) {
        if (account->rank->group != group)
            continue;
        bool is_heavy = account->work_ns > (all.work_ns + split.busiest->work_ns) / 2;
        add_to_class(is_heavy ? &split.heavy : &split.light, account);
        if (is_heavy != (account->rank->node == node))
            split.node = MT_ABSENT;
    }
    return split;
}

static mt_status add_up_groups(const mt_ledger *ledger, group_works *groups)
{
    MT_EACH (account, &ledger->ranks) {
        group_work *group = mt_array_at(groups, (size_t)MAX(account->rank->group, 0));
        if (!group)
            return mt_fail_memory();
        group->ranks++;
        group->sum_ns += account->work_ns;
        if (!group->busiest || account->work_ns > group->busiest->work_ns)
            group->busiest = account;
    }
    return MT_OK;
}

/* What its ranks wait on a quiet machine, as far as their totals show. */
static double uneven_ns(const group_work *group)
{
    return group->busiest ? group->busiest->work_ns * group->ranks - group->sum_ns : 0;
}

static bool is_preemption_in_mpi(const mt_loss *loss)
{
    return loss->cause == MT_CAUSE_PREEMPTION &&
           (loss->form == MT_LOSS_WAIT || loss->state == MT_DOING_MPI);
}

/* A rank with less to do may spend its wait without a core, and so never be seen to wait. */
static void uncover_imbalance(mt_ledger *ledger, const group_works *groups)
{
    const group_work *worst = groups->rows;
    MT_EACH (group, groups)
        worst = uneven_ns(group) > uneven_ns(worst) ? group : worst;
    double seen_ns = 0, preempted_ns = 0;
    MT_EACH (loss, &ledger->losses) {
        preempted_ns += is_preemption_in_mpi(loss) ? loss->ns : 0;
        seen_ns += loss->form == MT_LOSS_WAIT && !is_preemption_in_mpi(loss) ? loss->ns : 0;
    }
    double hidden_ns = uneven_ns(worst) - seen_ns;
    if (!ledger->has_waits || !worst->busiest || !worst->busiest->times ||
        hidden_ns < LEAST_LASTING * seen_ns || hidden_ns >= preempted_ns)
        return;
    MT_EACH (loss, &ledger->losses)
        loss->ns *= is_preemption_in_mpi(loss) ? 1 - hidden_ns / preempted_ns : 1;
    mt_blame_busiest(ledger, worst->busiest, hidden_ns, false);
}

static bool is_heavy(const mt_ledger *ledger, const group_works *groups, int32_t rank)
{
    const mt_rank_account *account = mt_ledger_rank(ledger, rank);
    if (!account)
        return false;
    const group_work *group = &groups->rows[MAX(account->rank->group, 0)];
    return account->work_ns * group->ranks > group->sum_ns;
}

typedef struct {
    double work_ns, heavy_ns, preempted_ns, by_messages_ns;
} wait_sums;

/* Of ranks, not of their idle threads. */
static wait_sums add_up_waits(const mt_ledger *ledger, const group_works *groups)
{
    wait_sums sums = {0};
    MT_EACH (loss, &ledger->losses) {
        if (loss->form != MT_LOSS_WAIT)
            continue;
        sums.preempted_ns += loss->cause == MT_CAUSE_PREEMPTION ? loss->ns : 0;
        if (loss->cause != MT_CAUSE_IMBALANCE || loss->across_groups)
            continue;
        sums.work_ns += loss->ns;
        sums.heavy_ns += is_heavy(ledger, groups, loss->rank) ? loss->ns : 0;
        sums.by_messages_ns += loss->wait_kind <= MT_WAIT_LATE_RECEIVER ? loss->ns : 0;
    }
    return sums;
}

/* Shares of the waits for work. What they leave is imbalance that moves. */
typedef struct {
    double lasting;   /* of those for the heavy ranks */
    double doubt;     /* of the rest */
    bool is_in_turns; /* the rest of that is a chain */
} shares;

static shares judge(const mt_ledger *ledger, const group_works *groups)
{
    wait_sums waits = add_up_waits(ledger, groups);
    double lasting_ns = 0;
    MT_EACH (group, groups)
        lasting_ns += uneven_ns(group);
    double sure_ns = waits.work_ns - MISTAKEN_SHARE * waits.preempted_ns;
    sure_ns = fmin(fmax(sure_ns, lasting_ns), waits.work_ns);
    lasting_ns = lasting_ns < LEAST_LASTING * sure_ns ? 0
                 : lasting_ns > NEARLY_ALL * sure_ns  ? fmin(sure_ns, waits.heavy_ns)
                                                      : fmin(lasting_ns, waits.heavy_ns);
    shares found = {.lasting = lasting_ns / fmax(waits.heavy_ns, 1),
                    .doubt = (waits.work_ns - sure_ns) / fmax(waits.work_ns - lasting_ns, 1)};
    if (waits.by_messages_ns < LEAST_BY_MESSAGES * waits.work_ns)
        return found;
    double curable = mt_ledger_gain_ns(ledger, MT_WITH_BALANCE) * (double)ledger->ranks.count /
                     fmax(waits.work_ns + waits.preempted_ns, 1);
    double stays_ns = isnan(curable) ? sure_ns : (1 - curable) * sure_ns;
    found.is_in_turns = stays_ns / fmax(sure_ns - lasting_ns, 1) > 0.5;
    return found;
}

static void sort_wait(mt_ledger *ledger, size_t row, const group_works *groups, const shares *found)
{
    const mt_loss loss = ledger->losses.rows[row];
    if (loss.across_groups) {
        mt_ledger_move(ledger, row, 1, MT_CAUSE_GROUP_BALANCE);
        return;
    }
    mt_cause rest = found->is_in_turns ? MT_CAUSE_SERIAL_CHAIN : MT_CAUSE_MOVING_IMBALANCE;
    double lasting = is_heavy(ledger, groups, loss.rank) ? found->lasting : 0;
    if (lasting > 0.999)
        return;
    mt_ledger_move(ledger, row, 1, rest);
    mt_ledger_move(ledger, row, lasting, MT_CAUSE_IMBALANCE);
    mt_ledger_move(ledger, row, found->doubt, MT_CAUSE_PREEMPTION);
}

/* Heavy ranks that run hardly more instructions than the others have no more work. */
static void name_slow_ranks(mt_ledger *ledger, int32_t group)
{
    mt_work_split split = mt_split_group(ledger, group);
    if (split.heavy.instructions <= 0 || split.light.instructions <= 0 ||
        split.heavy.instructions / split.light.instructions - 1 >
            (split.heavy.work_ns / split.light.work_ns - 1) / 4)
        return;
    bool is_waited_for = false;
    MT_EACH (loss, &ledger->losses) {
        const mt_rank_account *account = mt_ledger_rank(ledger, loss->rank);
        if (loss->cause == MT_CAUSE_IMBALANCE && account && account->rank->group == group) {
            loss->cause = MT_CAUSE_SLOW_NODE;
            is_waited_for = true;
        }
    }
    MT_EACH (account, &ledger->ranks) {
        double ns = fmin(account->work_ns - split.light.work_ns, ledger->useful_ns);
        if (is_waited_for && account->rank->group == group &&
            ns > (split.heavy.work_ns - split.light.work_ns) / 2) {
            ledger->useful_ns -= ns;
            mt_ledger_add(ledger,
                          mt_loss_of(MT_CAUSE_SLOW_NODE, MT_LOSS_OWN, account->rank->rank, ns));
        }
    }
}

mt_status mt_account_for_balance(mt_ledger *ledger)
{
    enum { MOST_GROUPS = 16 };
    group_works groups = {0};
    mt_status status = add_up_groups(ledger, &groups);
    if (status == MT_OK && groups.rows) {
        uncover_imbalance(ledger, &groups);
        shares found = judge(ledger, &groups);
        for (size_t row = 0, end = ledger->losses.count; row < end; row++)
            if (ledger->losses.rows[row].cause == MT_CAUSE_IMBALANCE)
                sort_wait(ledger, row, &groups, &found);
        for (size_t group = 0; group < MIN(groups.count, MOST_GROUPS); group++)
            name_slow_ranks(ledger, (int32_t)group);
    }
    free(groups.rows);
    return status;
}
