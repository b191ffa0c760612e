#include "findings/losses/states.h"

#include <math.h>

#include "model/hotspots.h"
#include "model/thread_use.h"

static double work_ns_of(const mt_job_time *time)
{
    double ns = 0;
    for (int state = 0; state < MT_DOING_COUNT; state++)
        ns += mt_doing_is_work(state) ? (double)MAX(time->state_ns[state], 0) : 0;
    return ns;
}

double mt_core_claim_ns(const mt_job_time *time)
{
    double life_ns = 0;
    for (int state = 0; state < MT_DOING_COUNT; state++)
        life_ns += (double)time->state_ns[state];
    bool only_joins = time->thread == 0 && (double)time->state_ns[MT_DOING_IDLE] > 0.9 * life_ns;
    return only_joins ? 0 : life_ns;
}

/* Less than 1 where some of thread 0's time outside MPI is the gaps of a spinning wait. */
static double counted_share(const mt_ledger *ledger, const mt_rank_account *account)
{
    double all_ns = (double)mt_job_find_rank(ledger->job, account->rank->rank)->compute_ns;
    return all_ns > account->compute_ns ? account->compute_ns / all_ns : 1;
}

static void enter(mt_ledger *ledger, mt_rank_account *account, const mt_job_stack *stack, double ns)
{
    mt_cause cause = mt_cause_of_state(stack->state, MT_CAUSE_COUNT);
    if (stack->thread == 0 && (cause == MT_CAUSE_COUNT || stack->state == MT_DOING_LOCK))
        account->work_ns += ns;
    if (stack->state == MT_DOING_IDLE)
        return;
    if (cause == MT_CAUSE_COUNT) {
        ledger->useful_ns += ns;
        return;
    }
    mt_loss loss = mt_loss_of(cause, MT_LOSS_OWN, stack->rank, ns);
    loss.state = (uint8_t)stack->state;
    if (cause == MT_CAUSE_PREEMPTION)
        account->preempted_ns += ns;
    else
        loss.frame = stack->frame;
    mt_ledger_add(ledger, loss);
}

static bool is_outside_mpi(int32_t state)
{
    return state >= 0 && state < MT_DOING_MPI;
}

/* The thread's stacks are those from `stack` to `end`. Its states say how much time there is. */
static void enter_thread(mt_ledger *ledger, mt_rank_account *account, const mt_job_time *time,
                         const mt_job_stack *stack, const mt_job_stack *end)
{
    double share = time->thread == 0 ? counted_share(ledger, account) : 1;
    double left_ns[MT_DOING_COUNT];
    for (int state = 0; state < MT_DOING_COUNT; state++)
        left_ns[state] = (double)MAX(time->state_ns[state], 0);
    for (; stack < end; stack++) {
        if (!is_outside_mpi(stack->state) || stack->state == MT_DOING_PREEMPTED)
            continue;
        double ns = fmin((double)MAX(stack->duration_ns, 0), left_ns[stack->state]);
        left_ns[stack->state] -= ns;
        enter(ledger, account, stack, share * ns);
    }
    for (int state = 0; is_outside_mpi(state); state++)
        enter(ledger, account, &(mt_job_stack){time->rank, time->thread, MT_NO_FRAME, state, 0},
              share * left_ns[state]);
}

static void enter_threads(mt_ledger *ledger, mt_rank_account *account)
{
    size_t count, next = 0;
    const mt_job_stack *stacks = mt_job_stacks_of(ledger->job, account->rank->rank, &count);
    double life_ns = 0;
    for (size_t i = 0; i < account->time_count; i++) {
        const mt_job_time *time = &account->times[i];
        while (next < count && stacks[next].thread < time->thread)
            next++;
        size_t first = next;
        while (next < count && stacks[next].thread == time->thread)
            next++;
        if (!mt_thread_works(ledger->job, time))
            continue;
        enter_thread(ledger, account, time, count ? stacks + first : NULL,
                     count ? stacks + next : NULL);
        life_ns += mt_core_claim_ns(time);
    }
    double threads = life_ns / fmax((double)account->rank->wall_ns, 1);
    account->threads = (int32_t)fmin(fmax(ceil(threads - 0.25), 1), 1e6);
}

/* Without states, sleep and preemption look alike. cores.c decides whether it can be the latter. */
static void enter_compute(mt_ledger *ledger, mt_rank_account *account)
{
    const mt_rank_metrics *metrics = account->metrics;
    account->threads = 1;
    account->work_ns = account->compute_ns;
    ledger->useful_ns += account->compute_ns;
    if (metrics->compute_cpu_ns >= 0) {
        double cpu_ns = (double)metrics->cpu_ns - (double)metrics->compute_cpu_ns;
        account->mpi_preempted_ns = fmax(
            fmin((double)account->rank->mpi_ns - cpu_ns, (double)account->rank->preemptions * 20e6),
            0);
    }
}

/* What the threads would be idle if each had a core, as far as their totals show. */
static double uneven_ns(const mt_ledger *ledger, const mt_rank_account *account)
{
    double most_ns = 0, sum_ns = 0, threads = 0;
    for (size_t i = 0; account->times && i < account->time_count; i++)
        if (mt_thread_works(ledger->job, &account->times[i]) &&
            work_ns_of(&account->times[i]) > 0) {
            most_ns = fmax(most_ns, work_ns_of(&account->times[i]));
            sum_ns += work_ns_of(&account->times[i]);
            threads++;
        }
    return most_ns * threads - sum_ns;
}

/* A thread that was preempted ends late, and then looks as if it had more to do. */
static void doubt_imbalance(mt_ledger *ledger, const mt_rank_account *account, size_t first)
{
    size_t end = ledger->losses.count;
    double idle_ns = 0;
    for (size_t row = first; row < end; row++)
        if (ledger->losses.rows[row].cause == MT_CAUSE_THREAD_IMBALANCE)
            idle_ns += ledger->losses.rows[row].ns;
    double sure_ns = fmax(uneven_ns(ledger, account), idle_ns - account->preempted_ns);
    for (size_t row = first; row < end; row++)
        if (ledger->losses.rows[row].cause == MT_CAUSE_THREAD_IMBALANCE)
            mt_ledger_move(ledger, row, 1 - sure_ns / idle_ns, MT_CAUSE_PREEMPTION);
}

static double enter_idle(mt_ledger *ledger, const mt_job_idle *idle)
{
    const mt_idle_row *row = &idle->row;
    if (row->kind == MT_IDLE_MPI)
        return (double)MAX(row->idle_ns, 0);
    mt_cause for_work = row->kind == MT_IDLE_SERIAL      ? MT_CAUSE_SERIAL_SECTION
                        : row->kind == MT_IDLE_IMBALANCE ? MT_CAUSE_THREAD_IMBALANCE
                                                         : MT_CAUSE_UNEXPLAINED;
    mt_loss loss = mt_loss_of(mt_cause_of_state(row->state, for_work), MT_LOSS_IDLE, idle->rank,
                              (double)row->idle_ns);
    loss.frame = row->frame;
    loss.state = row->state;
    mt_ledger_add(ledger, loss);
    return 0;
}

double mt_account_for_states(mt_ledger *ledger)
{
    const mt_job *job = ledger->job;
    double idle_in_mpi_ns = 0;
    size_t next = 0;
    MT_EACH (account, &ledger->ranks) {
        const mt_job_rank *rank = account->rank;
        (account->times ? enter_threads : enter_compute)(ledger, account);
        mt_ledger_add(
            ledger, mt_loss_of(MT_CAUSE_OVERHEAD, MT_LOSS_OWN, rank->rank, (double)rank->tool_ns));
        size_t first = ledger->losses.count;
        for (; next < job->idle.count && job->idle.rows[next].rank <= rank->rank; next++)
            if (job->idle.rows[next].rank == rank->rank)
                idle_in_mpi_ns += enter_idle(ledger, &job->idle.rows[next]);
        doubt_imbalance(ledger, account, first);
    }
    return idle_in_mpi_ns;
}
