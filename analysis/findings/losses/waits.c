#include "findings/losses/waits.h"

#include <math.h>

#include "base/hash_map.h"
#include "model/hotspots.h"

/* A timeline that covers less of the run does not speak for it. */
#define LEAST_COVERED 0.001

static mt_cause cause_of(const mt_culprit_row *culprit)
{
    if (culprit->state != MT_DOING_PREEMPTED && culprit->kind == MT_WAIT_LOCK)
        return MT_CAUSE_LOCK_CONTENTION;
    if (culprit->state != MT_DOING_PREEMPTED && culprit->kind == MT_WAIT_LATE_TARGET)
        return MT_CAUSE_LATE_TARGET;
    if (culprit->cause_rank < 0 && culprit->frame < 0 && culprit->state == MT_DOING_USER)
        return MT_CAUSE_UNEXPLAINED;
    return mt_cause_of_state(culprit->state, MT_CAUSE_IMBALANCE);
}

static void enter_culprit(mt_ledger *ledger, const mt_culprit_row *culprit, double scale,
                          mt_wait_totals *totals)
{
    mt_cause cause = cause_of(culprit);
    double ns = (double)MAX(culprit->wait_ns, 0) * scale;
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
        if (row && (stacks[i].state != MT_DOING_PREEMPTED || !ledger->has_waits))
            row->ns += weight * (double)stacks[i].duration_ns;
    }
}

void mt_blame_busiest(mt_ledger *ledger, const mt_rank_account *busiest, double wait_ns,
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
        double in_calls_ns = fmax((double)account->rank->mpi_ns - account->unfinished_ns, 0);
        in_calls_ns = fmin(fmax(ns - at_end_ns, 0), in_calls_ns);
        totals.in_calls_ns += in_calls_ns;
        wait_ns[account->rank->group != busiest->rank->group] += fmin(ns, at_end_ns) + in_calls_ns;
    }
    for (int across_groups = 0; across_groups < 2; across_groups++)
        if (wait_ns[across_groups] > 0)
            mt_blame_busiest(ledger, busiest, wait_ns[across_groups], across_groups);
    return totals;
}

/* The waits of a thinned timeline are estimates that mostly cover its gaps too. */
static double covered_share(const mt_ledger *ledger)
{
    const mt_timeline_totals *totals = &ledger->job->timeline.totals;
    if (totals->left_out_ns > 0 && totals->covered_ns > 0)
        return fmin((double)totals->covered_ns / (double)MAX(totals->run_ns, 1), 1);
    double covered_ns = 0, wall_ns = 0;
    MT_EACH (account, &ledger->ranks) {
        covered_ns += (double)MAX(account->rank->timeline_ns, 0);
        wall_ns += (double)account->rank->wall_ns;
    }
    return wall_ns > 0 ? fmin(covered_ns / wall_ns, 1) : 0;
}

/* A timeline that ends early stands for the whole run, as far as the time in MPI allows. */
static mt_wait_totals enter_culprits(mt_ledger *ledger, double scale)
{
    mt_wait_totals totals = {0};
    double seen_ns = 0;
    MT_EACH (account, &ledger->ranks) {
        double wait_ns = fmax((double)account->metrics->wait_ns - account->unfinished_ns, 0);
        double mpi_ns = (double)account->rank->mpi_ns - account->unfinished_ns;
        totals.in_calls_ns += fmax(fmin(scale * wait_ns, mpi_ns), 0);
        seen_ns += wait_ns;
    }
    scale = fmax(fmin(scale, totals.in_calls_ns / fmax(seen_ns, 1)), 1);
    MT_EACH (culprit, &ledger->job->timeline.culprits)
        if (culprit->kind != MT_WAIT_UNFINISHED)
            enter_culprit(ledger, culprit, culprit->kind == MT_WAIT_FINALIZE ? 1 : scale, &totals);
    return totals;
}

/* The share of the waits for a rank's work that were really for its preemption. Without states that
 * is in proportion; with them, it is what goes beyond all the others waiting for all its work. */
static double excused_share(const mt_ledger *ledger, const mt_rank_account *account)
{
    if (!account->times)
        return account->preempted_ns / fmax(account->compute_ns, 1);
    double beyond_ns = account->awaited_ns - (double)(ledger->ranks.count - 1) * account->work_ns;
    return fmin(beyond_ns, account->preempted_ns + account->mpi_preempted_ns) /
           fmax(account->awaited_ns, 1);
}

/* The rank for whose work that loss is a wait, or NULL. */
static mt_rank_account *awaited_rank(const mt_ledger *ledger, const mt_loss *loss)
{
    return loss->cause == MT_CAUSE_IMBALANCE && loss->state != MT_DOING_IDLE
               ? mt_ledger_rank(ledger, loss->rank)
               : NULL;
}

static void excuse_preempted(mt_ledger *ledger, size_t first)
{
    size_t end = ledger->losses.count;
    for (size_t row = first; row < end; row++) {
        mt_rank_account *account = awaited_rank(ledger, &ledger->losses.rows[row]);
        if (account)
            account->awaited_ns += ledger->losses.rows[row].ns;
    }
    for (size_t row = first; row < end; row++) {
        const mt_rank_account *account = awaited_rank(ledger, &ledger->losses.rows[row]);
        if (account)
            mt_ledger_move(ledger, row, excused_share(ledger, account), MT_CAUSE_PREEMPTION);
    }
}

static double enter_unfinished(mt_ledger *ledger, mt_cause ending)
{
    double sum_ns = 0;
    MT_EACH (call, &ledger->job->pending) {
        mt_rank_account *account = mt_ledger_rank(ledger, call->rank);
        if (account && call->polls == 0)
            account->unfinished_ns =
                fmax(account->unfinished_ns, (double)MIN(call->duration_ns, account->rank->mpi_ns));
    }
    MT_EACH (account, &ledger->ranks)
        sum_ns += account->unfinished_ns;
    mt_ledger_add(ledger, mt_loss_of(ending, MT_LOSS_WAIT, MT_ABSENT, sum_ns));
    return sum_ns;
}

mt_wait_totals mt_account_for_waits(mt_ledger *ledger, mt_cause ending)
{
    double covered = covered_share(ledger), unfinished_ns = enter_unfinished(ledger, ending);
    size_t first = ledger->losses.count;
    ledger->has_waits = ledger->job->timeline.culprits.count > 0 && covered >= LEAST_COVERED;
    ledger->timeline_scale = ledger->has_waits ? 1 / covered : 1;
    mt_wait_totals totals =
        ledger->has_waits ? enter_culprits(ledger, ledger->timeline_scale) : estimate(ledger);
    excuse_preempted(ledger, first);
    totals.in_calls_ns += unfinished_ns;
    totals.first_row = first;
    return totals;
}
