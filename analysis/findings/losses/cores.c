#include "findings/losses/cores.h"

#include <math.h>
#include <string.h>

#include "findings/losses/states.h"
#include "model/thread_use.h"

/* A rank that is preempted for less of its time is only interrupted now and then. */
#define MOST_NOISE 0.15

long mt_count_cpus(const char *list)
{
    long count = 0;
    for (char *end; list && *list; list = end + (*end == ',')) {
        long first = strtol(list, &end, 10), last = first;
        if (end == list)
            return 0;
        if (*end == '-')
            last = strtol(end + 1, &end, 10);
        if (first < 0 || last < first || last > INT32_MAX)
            return 0;
        count += last - first + 1;
    }
    return count;
}

typedef struct {
    mt_rank_account *account;
    const char *cpus;
    double presence;    /* the share of the run that it lived */
    double runnable_ns; /* on a CPU or waiting for one */
} claim;
typedef MT_ARRAY(claim) claims;

static int by_cpus(const void *first, const void *second)
{
    const claim *a = first, *b = second;
    int32_t node_a = a->account->rank->node, node_b = b->account->rank->node;
    return node_a != node_b ? MT_ORDER(node_a, node_b) : strcmp(a->cpus, b->cpus);
}

static mt_status add_claim(mt_rank_account *account, const mt_job_time *time,
                           const mt_job_thread *thread, claims *all)
{
    double life_ns = mt_core_claim_ns(time);
    account->mpi_preempted_ns += thread ? (double)MAX(thread->mpi_preempted_ns, 0) : 0;
    return MT_APPEND(all, account, thread && *thread->cpus ? thread->cpus : account->rank->cpus,
                     life_ns / fmax((double)account->rank->wall_ns, 1),
                     fmax(life_ns - (double)time->state_ns[MT_DOING_SLEEP], 0));
}

static mt_status list_claims(const mt_ledger *ledger, claims *all)
{
    MT_EACH (account, &ledger->ranks) {
        double wall_ns = (double)account->rank->wall_ns;
        if (!account->times)
            MT_TRY(MT_APPEND(all, account, account->rank->cpus, 1, wall_ns));
        for (size_t i = 0; account->times && i < account->time_count; i++) {
            const mt_job_time *time = &account->times[i];
            if (mt_thread_works(ledger->job, time))
                MT_TRY(add_claim(account, time,
                                 mt_job_find_thread(ledger->job, time->rank, time->thread), all));
        }
    }
    return MT_OK;
}

/* Without states, time off the CPU is taken for preemption only where that has to be expected. */
static void assume_preemption(mt_ledger *ledger, mt_rank_account *account, double expected)
{
    const mt_rank_metrics *metrics = account->metrics;
    double ns = expected * account->compute_ns;
    if (metrics->compute_cpu_ns >= 0)
        ns = fmin(ns, mt_rank_metrics_stolen_ns(metrics));
    else
        account->mpi_preempted_ns = expected * (double)account->rank->mpi_ns;
    account->preempted_ns = ns;
    account->work_ns -= ns;
    ledger->useful_ns -= ns;
    mt_ledger_add(ledger, mt_loss_of(MT_CAUSE_PREEMPTION, MT_LOSS_OWN, account->rank->rank, ns));
}

static void judge_crowd(mt_ledger *ledger, const claim *first, const claim *end)
{
    double cpus = (double)mt_count_cpus(first->cpus), threads = 0;
    for (const claim *each = first; each < end; each++)
        threads += fmin(each->presence, 1);
    if (cpus == 0 || threads < cpus + 0.5)
        return;
    for (const claim *each = first; each < end; each++) {
        mt_rank_account *account = each->account;
        if (!account->times)
            assume_preemption(ledger, account, 1 - cpus / threads);
        double lost_ns = fmax(account->preempted_ns + account->mpi_preempted_ns, 1);
        double expected_ns = (1 - cpus / threads) * each->runnable_ns;
        account->crowded_share = fmin(account->crowded_share + expected_ns / lost_ns, 1);
        account->crowded_cpus = each->cpus;
        account->crowd_threads = (int32_t)fmin(round(threads), 1e9);
    }
}

mt_status mt_find_crowds(mt_ledger *ledger)
{
    claims all = {0};
    mt_status status = list_claims(ledger, &all);
    MT_SORT(&all, by_cpus);
    for (size_t first = 0, end = 0; status == MT_OK && first < all.count; first = end) {
        while (end < all.count && by_cpus(&all.rows[first], &all.rows[end]) == 0)
            end++;
        judge_crowd(ledger, &all.rows[first], &all.rows[end]);
    }
    free(all.rows);
    return status;
}

static double preempted_share(const mt_rank_account *account)
{
    return (account->preempted_ns + account->mpi_preempted_ns) /
           fmax((double)account->rank->wall_ns * account->threads, 1);
}

static void sort_preemption(mt_ledger *ledger)
{
    double crowded = 0, weight = 0, worst = 0;
    MT_EACH (account, &ledger->ranks) {
        crowded += account->crowded_share * preempted_share(account);
        weight += preempted_share(account);
        worst = fmax(worst, preempted_share(account) * (1 - account->crowded_share));
    }
    for (size_t row = 0, end = ledger->losses.count; row < end; row++) {
        if (ledger->losses.rows[row].cause != MT_CAUSE_PREEMPTION)
            continue;
        const mt_rank_account *account = mt_ledger_rank(ledger, ledger->losses.rows[row].rank);
        double share = account ? account->crowded_share : weight > 0 ? crowded / weight : 0;
        mt_ledger_move(ledger, row, 1, worst < MOST_NOISE ? MT_CAUSE_NOISE : MT_CAUSE_PREEMPTION);
        mt_ledger_move(ledger, row, share > 0.8 ? 1 : share, MT_CAUSE_SHARED_CORE);
    }
}

mt_core_count mt_count_cores(mt_ledger *ledger)
{
    const mt_job *job = ledger->job;
    mt_core_count *nodes = calloc(job->nodes.count + 1, sizeof *nodes), all = {0};
    ledger->short_of_memory |= !nodes;
    bool has_all_ranks = ledger->ranks.count == (size_t)job->info.ranks;
    for (size_t i = 0; nodes && has_all_ranks && i < ledger->ranks.count; i++) {
        const mt_rank_account *account = &ledger->ranks.rows[i];
        mt_core_count *node = &nodes[account->rank->node];
        node->given = fmax(node->given, (double)mt_count_cpus(account->rank->allowed_cpus));
        node->used += account->threads;
    }
    for (size_t node = 0; nodes && node < job->nodes.count; node++) {
        all.given += nodes[node].given;
        all.used += fmin(nodes[node].used, nodes[node].given);
    }
    free(nodes);
    return all;
}

void mt_account_for_cores(mt_ledger *ledger)
{
    sort_preemption(ledger);
    mt_core_count cores = mt_count_cores(ledger);
    mt_ledger_add(ledger, mt_loss_of(MT_CAUSE_UNUSED_CORES, MT_LOSS_IDLE, MT_ABSENT,
                                     (cores.given - cores.used) * ledger->run_ns));
}
