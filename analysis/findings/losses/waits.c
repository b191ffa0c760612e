#include "findings/losses/waits.h"

#include <math.h>

#include "base/hash_map.h"
#include "model/hotspots.h"

/* A timeline that covers less of the run does not speak for it. */
#define LEAST_COVERED 0.9

static mt_cause cause_of(const mt_culprit_row *culprit, mt_cause ending)
{
    if (culprit->kind == MT_WAIT_UNFINISHED)
        return ending;
    if (culprit->state != MT_DOING_PREEMPTED && culprit->kind == MT_WAIT_LOCK)
        return MT_CAUSE_LOCK_CONTENTION;
    if (culprit->state != MT_DOING_PREEMPTED && culprit->kind == MT_WAIT_LATE_TARGET)
        return MT_CAUSE_LATE_TARGET;
    if (culprit->cause_rank < 0 && culprit->frame < 0 && culprit->state == MT_DOING_USER)
        return MT_CAUSE_UNEXPLAINED;
    return mt_cause_of_state(culprit->state, MT_CAUSE_IMBALANCE);
}

static void enter_culprit(mt_ledger *ledger, const mt_culprit_row *culprit, mt_cause ending,
                          double scale, mt_wait_totals *totals)
{
    mt_cause cause = cause_of(culprit, ending);
    double ns = (double)MAX(culprit->wait_ns, 0) * (cause == ending ? 1 : scale);
    if (culprit->state == MT_DOING_MPI && cause == MT_CAUSE_IMBALANCE)
        totals->for_mpi_ns += ns;
    else
        mt_ledger_add(ledger, (mt_loss){.ns = ns,
                                        .rank = culprit->cause_rank,
                                        .frame = culprit->frame,
                                        .site = MT_ABSENT,
                                        .cause = (uint8_t)cause,
                                        .form = MT_LOSS_WAIT,
                                        .state = (uint8_t)culprit->state,
                                        .phase = (uint8_t)culprit->phase,
                                        .wait_kind = (uint8_t)culprit->kind,
                                        .across_groups = culprit->across_groups,
                                        .is_alone = culprit->is_alone});
}

typedef struct {
    struct {
        int32_t frame, state;
    } key;
    double ns;
} excess;
typedef MT_HASH_MAP(excess) excesses;

static void add_stacks(mt_ledger *ledger, const mt_rank_account *account, double weight,
                       excesses *all)
{
    size_t count;
    const mt_job_stack *stacks = mt_job_stacks_of(ledger->job, account->rank->rank, &count);
    for (size_t i = 0; i < count && stacks[i].thread == 0; i++) {
        excess key = {{stacks[i].frame, stacks[i].state}, 0};
        excess *row = weight > 0 ? mt_hash_at(all, key.key) : mt_hash_find(all, key.key);
        ledger->short_of_memory |= weight > 0 && !row;
        if (row)
            row->ns += weight * (double)stacks[i].duration_ns;
    }
}

/* Shares the wait out over what the busiest rank ran for longer than the mean one. */
static void blame_busiest(mt_ledger *ledger, const mt_rank_account *busiest, double wait_ns,
                          bool across_groups)
{
    excesses all = {0};
    add_stacks(ledger, busiest, 1, &all);
    MT_EACH (account, &ledger->ranks)
        add_stacks(ledger, account, -1 / (double)ledger->ranks.count, &all);
    double sum_ns = 0;
    MT_HASH_EACH (row, &all)
        sum_ns += fmax(row->ns, 0);
    mt_loss loss = mt_loss_of(MT_CAUSE_IMBALANCE, MT_LOSS_WAIT, busiest->rank->rank, wait_ns);
    loss.wait_kind = MT_WAIT_COLLECTIVE;
    loss.across_groups = across_groups;
    if (sum_ns == 0)
        mt_ledger_add(ledger, loss);
    MT_HASH_EACH (row, &all) {
        loss.frame = row->key.frame;
        loss.state = (uint8_t)row->key.state;
        loss.cause = mt_cause_of_state(loss.state, MT_CAUSE_IMBALANCE);
        loss.ns = row->ns > 0 ? wait_ns * row->ns / sum_ns : 0;
        mt_ledger_add(ledger, loss);
    }
    mt_hash_free(&all);
}

/* With totals alone, each rank is taken to wait for as long as it computes less than the busiest.
 */
static mt_wait_totals estimate(mt_ledger *ledger)
{
    const mt_rank_account *busiest = ledger->ranks.rows;
    MT_EACH (account, &ledger->ranks)
        if (account->compute_ns > busiest->compute_ns)
            busiest = account;
    mt_wait_totals totals = {0};
    double wait_ns[2] = {0};
    MT_EACH (account, &ledger->ranks) {
        double ns = busiest->compute_ns - account->compute_ns;
        double at_end_ns = fmax(ledger->run_ns - (double)account->rank->wall_ns, 0);
        double in_calls_ns = fmin(fmax(ns - at_end_ns, 0), (double)account->rank->mpi_ns);
        totals.in_calls_ns += in_calls_ns;
        wait_ns[account->rank->group != busiest->rank->group] += fmin(ns, at_end_ns) + in_calls_ns;
    }
    for (int across_groups = 0; across_groups < 2; across_groups++)
        if (wait_ns[across_groups] > 0)
            blame_busiest(ledger, busiest, wait_ns[across_groups], across_groups);
    return totals;
}

static double covered_share(const mt_ledger *ledger)
{
    double covered_ns = 0, wall_ns = 0;
    MT_EACH (account, &ledger->ranks) {
        covered_ns += (double)MAX(account->rank->timeline_ns, 0);
        wall_ns += (double)account->rank->wall_ns;
    }
    return wall_ns > 0 ? fmin(covered_ns / wall_ns, 1) : 0;
}

mt_wait_totals mt_account_for_waits(mt_ledger *ledger, mt_cause ending)
{
    const mt_timeline *timeline = &ledger->job->timeline;
    double covered = covered_share(ledger);
    ledger->has_waits = timeline->culprits.count > 0 && covered >= LEAST_COVERED;
    if (!ledger->has_waits)
        return estimate(ledger);
    mt_wait_totals totals = {0};
    MT_EACH (culprit, &timeline->culprits)
        enter_culprit(ledger, culprit, ending, 1, &totals);
    MT_EACH (account, &ledger->ranks)
        totals.in_calls_ns += (double)MAX(MIN(account->metrics->wait_ns, account->rank->mpi_ns), 0);
    return totals;
}
