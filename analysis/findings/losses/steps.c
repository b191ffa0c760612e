#include "findings/losses/steps.h"

#include <math.h>
#include <string.h>

#include "base/hash_map.h"

#define LEAST_SHARE 0.10
/* Programs need some set-up, and slow steps that all ranks take at a fixed period. */
#define LEAST_SET_UP_SHARE 0.20
#define LEAST_PERIODIC_SHARE 0.33
#define LEAST_LOOP_SHARE 0.15
/* Slow steps that hold more of all the work than this are what the program is for. */
#define MOST_OF_WORK 0.85
#define QUIET_SHARE 0.8 /* of the core time, that other processes leave */

/* Shorter steps are those of an inner loop, and the "slow" ones hold the work around it. */
#define SHORTEST_STEP_NS 20e3

/* Any job takes about this long to be loaded, and for MPI to start. */
#define USUAL_LOADING_NS 0.3e9
#define USUAL_INIT_NS 2e9

enum { LEAST_STEPS = 5, LEAST_SAMPLES = 5 };

typedef struct {
    mt_excess_kind kind;
    mt_cause cause;
    mt_phase phase;
    double most_ns; /* of the run, that it can have taken */
    bool is_periodic;
    bool is_unbalanced; /* ranks wait much in ordinary steps too */
} stretch;

/* Set-up is one thing to its user, whatever it consists of. In the loop, I/O stays I/O. */
static bool takes(const stretch *part, mt_cause cause)
{
    return cause == MT_CAUSE_IMBALANCE ||
           (part->kind == MT_EXCESS_SETUP &&
            (cause == MT_CAUSE_IO || cause == MT_CAUSE_SLEEP || cause == MT_CAUSE_LOCK_CONTENTION));
}

static bool takes_excess(const stretch *part, const mt_excess_row *excess)
{
    return excess->kind == (int32_t)part->kind && excess->state != MT_DOING_MPI &&
           takes(part, mt_cause_of_state(excess->state, MT_CAUSE_IMBALANCE));
}

/* A rank that always has more to do also has more of a slow step. That is the same imbalance. */
static bool takes_wait(const stretch *part, const mt_loss *loss)
{
    return loss->form != MT_LOSS_OWN && loss->state != MT_DOING_MPI && loss->phase == part->phase &&
           takes(part, loss->cause) && (!part->is_unbalanced || loss->is_alone);
}

static double waits_of(const mt_ledger *ledger, const stretch *part)
{
    double ns = 0;
    MT_EACH (loss, &ledger->losses)
        ns += takes_wait(part, loss) ? loss->ns : 0;
    return ns;
}

typedef struct {
    struct {
        int32_t frame, state;
    } key;
    double ns;
} place;

/* What had been entered as I/O or sleep is not entered twice. */
static mt_status withdraw(mt_ledger *ledger, const stretch *part)
{
    MT_HASH_MAP(place) places = {0};
    MT_EACH (excess, &ledger->job->timeline.excess) {
        if (!takes_excess(part, excess))
            continue;
        place key = {{excess->frame, excess->state}, 0}, *row = mt_hash_at(&places, key.key);
        if (!row) {
            mt_hash_free(&places);
            return mt_fail_memory();
        }
        row->ns += (double)excess->duration_ns;
    }
    MT_EACH (loss, &ledger->losses) {
        place key = {{loss->frame, loss->state}, 0}, *row = mt_hash_find(&places, key.key);
        if (!row || loss->form != MT_LOSS_OWN || !takes(part, loss->cause))
            continue;
        double ns = fmin(loss->ns, row->ns);
        row->ns -= ns;
        loss->ns -= ns;
        ledger->useful_ns += ns;
    }
    mt_hash_free(&places);
    return MT_OK;
}

static void enter_excess(mt_ledger *ledger, const stretch *part, double share)
{
    MT_EACH (excess, &ledger->job->timeline.excess) {
        if (!takes_excess(part, excess))
            continue;
        bool is_common = 2 * (size_t)excess->ranks > ledger->ranks.count && excess->ranks > 1;
        mt_loss loss =
            mt_loss_of(part->cause, MT_LOSS_OWN, is_common ? MT_ABSENT : excess->max_rank,
                       fmin(share * (double)excess->duration_ns, ledger->useful_ns));
        loss.frame = excess->frame;
        loss.state = (uint8_t)excess->state;
        ledger->useful_ns -= fmax(loss.ns, 0);
        mt_ledger_add(ledger, loss);
    }
}

/* On a busy machine, a step in which a sample happens to fall looks as if it had more work. */
static bool are_outliers_sure(const mt_ledger *ledger, double own_ns, double period_ns)
{
    return own_ns <= MOST_OF_WORK * ledger->useful_ns &&
           (double)ledger->job->timeline.loop.median_ns >= SHORTEST_STEP_NS &&
           (mt_ledger_net_ns(ledger) > QUIET_SHARE * mt_ledger_core_ns(ledger) ||
            own_ns > 2 * period_ns * (double)ledger->job->timeline.loop.outliers);
}

/* Where ranks do not keep step, one may be through much of the loop before another has begun. Such
 * "set-up" is the very code that runs afterwards. */
static bool is_set_up_apart(mt_ledger *ledger, const stretch *part, double sampled_ns)
{
    const mt_job *job = ledger->job;
    struct {
        double set_up_ns, all_ns;
    } *frames = calloc(job->frames.count + 1, sizeof *frames);
    ledger->short_of_memory |= !frames;
    if (!frames)
        return false;
    MT_EACH (excess, &job->timeline.excess)
        if (takes_excess(part, excess) && excess->frame >= 0)
            frames[excess->frame].set_up_ns += (double)excess->duration_ns;
    MT_EACH (stack, &job->stacks)
        if (stack->thread == 0 && stack->frame >= 0 &&
            takes(part, mt_cause_of_state(stack->state, MT_CAUSE_IMBALANCE)))
            frames[stack->frame].all_ns += (double)stack->duration_ns;
    double shared_ns = 0;
    for (size_t i = 0; i < job->frames.count; i++)
        shared_ns += frames[i].all_ns > 1.6 * frames[i].set_up_ns ? frames[i].set_up_ns : 0;
    free(frames);
    return shared_ns < sampled_ns / 2;
}

static mt_status account(mt_ledger *ledger, stretch part)
{
    double sampled_ns = 0, shared_ns = 0, ranks = (double)ledger->ranks.count;
    MT_EACH (excess, &ledger->job->timeline.excess) {
        double ns = takes_excess(&part, excess) ? (double)excess->duration_ns : 0;
        sampled_ns += ns;
        shared_ns += ns * MAX(excess->ranks, 1);
    }
    double own_ns = fmin(sampled_ns, part.most_ns * ranks);
    if (part.kind != MT_EXCESS_SETUP)
        own_ns = fmin(own_ns, ledger->useful_ns);
    /* Those ranks wait for it that have no share in it. */
    double most_wait_ns = fmax(fmin(part.most_ns * ranks - own_ns, own_ns * (ranks - 1)),
                               own_ns * (ranks * sampled_ns / fmax(shared_ns, 1) - 1));
    double all_ns = mt_ledger_net_ns(ledger) * ranks / fmax(ledger->threads, ranks);
    if (part.kind != MT_EXCESS_SETUP) {
        double ordinary_ns =
            waits_of(ledger, &(stretch){.kind = part.kind, .phase = MT_PHASE_STEADY});
        part.is_unbalanced =
            ordinary_ns - (part.phase == MT_PHASE_STEADY ? most_wait_ns : 0) > LEAST_SHARE * all_ns;
    }
    double wait_ns = waits_of(ledger, &part), taken_ns = fmin(wait_ns, most_wait_ns);
    double period_ns = (double)MAX(ledger->ranks.rows->rank->sample_period_ns, 0);
    bool is_periodic = part.is_periodic && taken_ns < own_ns / 2;
    double least = part.kind == MT_EXCESS_SETUP ? LEAST_SET_UP_SHARE
                   : is_periodic                ? LEAST_PERIODIC_SHARE
                                                : LEAST_SHARE;
    if (own_ns + taken_ns < least * all_ns || own_ns <= LEAST_SAMPLES * period_ns ||
        (part.kind == MT_EXCESS_SETUP && !is_set_up_apart(ledger, &part, sampled_ns)) ||
        (part.kind == MT_EXCESS_OUTLIERS && !are_outliers_sure(ledger, own_ns, period_ns)))
        return MT_OK;
    for (size_t row = 0, end = ledger->losses.count; row < end; row++) {
        const mt_loss *loss = &ledger->losses.rows[row];
        bool is_all = loss->is_alone && part.phase != MT_PHASE_STEADY;
        if (takes_wait(&part, loss))
            mt_ledger_move(ledger, row, is_all ? 1 : taken_ns / wait_ns, part.cause);
    }
    MT_TRY(withdraw(ledger, &part));
    enter_excess(ledger, &part, own_ns / sampled_ns);
    return MT_OK;
}

double mt_set_up_ns(const mt_job *job)
{
    return (double)job->timeline.loop.start_ns - (double)MAX(job->window.from_ns, 0);
}

mt_launch mt_launch_of(const mt_ledger *ledger)
{
    const mt_job *job = ledger->job;
    mt_launch launch = {.rank = MT_ABSENT};
    double least_ns = INFINITY;
    MT_EACH (call, &job->calls) {
        const mt_rank_account *account = mt_ledger_rank(ledger, call->rank);
        const mt_job_function *function = &job->functions.rows[call->function];
        if (!account || account->rank->startup_ns <= 0 || !function->outside_wall ||
            !strstr(function->name, "nit"))
            continue;
        double before_ns = (double)account->rank->startup_ns - (double)call->duration_ns;
        least_ns = fmin(least_ns, (double)call->duration_ns);
        if (before_ns > launch.before_ns) {
            launch.before_ns = before_ns;
            launch.rank = call->rank;
        }
    }
    launch.inside_ns = isinf(least_ns) ? 0 : least_ns;
    return launch;
}

/* A busy machine stretches the launch as it does the run. */
static void account_for_launch(mt_ledger *ledger)
{
    mt_launch launch = mt_launch_of(ledger);
    double pace = mt_ledger_net_ns(ledger) / fmax(mt_ledger_core_ns(ledger), 1);
    double ns = (pace * launch.before_ns > USUAL_LOADING_NS ? launch.before_ns : 0) +
                (pace * launch.inside_ns > USUAL_INIT_NS ? launch.inside_ns : 0);
    if (ns < LEAST_SET_UP_SHARE * (ns + ledger->run_ns))
        return;
    mt_loss loss = mt_loss_of(MT_CAUSE_STARTUP, MT_LOSS_OWN, MT_ABSENT, ns * ledger->threads);
    loss.state = MT_DOING_COUNT;
    mt_ledger_add(ledger, loss);
}

mt_status mt_account_for_steps(mt_ledger *ledger)
{
    const mt_loop *loop = &ledger->job->timeline.loop;
    double loop_ns = (double)loop->end_ns - (double)loop->start_ns;
    if (loop->steps >= LEAST_STEPS && loop_ns >= LEAST_LOOP_SHARE * ledger->run_ns) {
        const stretch parts[] = {
            {MT_EXCESS_SETUP, MT_CAUSE_STARTUP, MT_PHASE_SETUP, mt_set_up_ns(ledger->job),
             .is_periodic = false},
            {MT_EXCESS_OUTLIERS, MT_CAUSE_OUTLIER_STEPS, MT_PHASE_OUTLIER,
             (double)loop->outlier_excess_ns, .is_periodic = loop->outlier_period > 0},
            {MT_EXCESS_SLOWDOWN, MT_CAUSE_SLOWDOWN, MT_PHASE_STEADY, (double)loop->slowdown_ns,
             .is_periodic = false},
        };
        for (size_t i = 0; i < MT_COUNT(parts); i++)
            MT_TRY(account(ledger, parts[i]));
    }
    account_for_launch(ledger);
    return MT_OK;
}
