#include "findings/findings.h"

#include "base/pool.h"
#include "findings/context.h"
#include "findings/losses/account.h"
#include "findings/outline.h"

/* A rank that ended before this share of the run cannot be compared with the others. */
#define LEAST_LIFE 0.9

/* The end of a job that did not finish, in which some rank was in a call that never returned. */
static int64_t standstill_ns(const mt_job *job)
{
    int64_t longest_ns = 0;
    MT_EACH (call, &job->pending)
        if (call->polls == 0)
            longest_ns = MAX(longest_ns, call->duration_ns);
    return mt_job_is_finished(job) ? 0 : longest_ns;
}

/* A rank that waits for longer than it is in MPI waits between polls too. That is no work. */
static void drop_spinning(mt_job_rank *rank, int64_t wait_ns)
{
    if (rank->polls > 0 && wait_ns > rank->mpi_ns)
        rank->compute_ns = MAX(MIN(rank->compute_ns, rank->wall_ns - wait_ns), 0);
}

/* Nor is it work to hang, or to be on the way to a crash, while the others stand still. */
static void drop_last_stretch(mt_job_rank *rank, int64_t still_ns, int64_t unfinished_ns)
{
    int64_t since_call_ns = mt_minus(rank->wall_ns, MAX(rank->last_end_ns, 0));
    int64_t stretch_ns = mt_minus(MIN(since_call_ns, still_ns), unfinished_ns);
    rank->compute_ns = MAX(rank->compute_ns - MAX(stretch_ns, 0), 0);
}

/* `ranks` has room for a copy of each, which the chosen metrics then point to. */
static mt_status choose_ranks(const mt_job *job, const mt_rank_metrics_list *all,
                              mt_job_rank *ranks, mt_rank_metrics_list *chosen)
{
    int64_t still_ns = standstill_ns(job);
    size_t next = 0;
    MT_EACH (metrics, all) {
        mt_job_rank *rank = &ranks[metrics - all->rows];
        *rank = *metrics->rank;
        int64_t unfinished_ns = 0;
        for (; next < job->pending.count && job->pending.rows[next].rank == rank->rank; next++)
            unfinished_ns = MAX(unfinished_ns, job->pending.rows[next].duration_ns);
        bool finished = rank->ending == MT_ENDING_FINALIZED;
        if (rank->wall_ns == MT_ABSENT ||
            (!finished &&
             (double)rank->wall_ns < LEAST_LIFE * (double)(job->info.wall_ns - still_ns)))
            continue;
        drop_spinning(rank, metrics->wait_ns);
        if (!finished)
            drop_last_stretch(rank, still_ns, unfinished_ns);
        mt_rank_metrics *copy = mt_array_push(chosen);
        if (!copy)
            return mt_fail_memory();
        *copy = *metrics;
        copy->rank = rank;
    }
    return MT_OK;
}

static bool needs_diagnosis(const mt_job *job)
{
    MT_EACH (rank, &job->ranks)
        if (rank->ending != MT_ENDING_FINALIZED || rank->end_signal)
            return true;
    return false;
}

static int by_falling_loss(const void *a, const void *b)
{
    return MT_ORDER(((const mt_loss_total *)b)->lost_ns, ((const mt_loss_total *)a)->lost_ns);
}

static mt_status list_losses(mt_finding_context *context)
{
    mt_findings *findings = context->findings;
    const mt_ledger *ledger = &context->ledger;
    double sums_ns[MT_CAUSE_COUNT] = {0}, shared_in_mpi_ns = 0, preempted_in_mpi_ns = 0;
    MT_EACH (loss, &ledger->losses) {
        sums_ns[loss->cause] += loss->ns;
        if (mt_cause_is_machine(loss->cause) && loss->state == MT_DOING_MPI) {
            preempted_in_mpi_ns += loss->ns;
            shared_in_mpi_ns += loss->cause == MT_CAUSE_SHARED_CORE ? loss->ns : 0;
        }
    }
    for (int cause = 0; cause < MT_CAUSE_COUNT; cause++) {
        int64_t ns = mt_finding_ns(sums_ns[cause]);
        if (ns > 0)
            MT_TRY(MT_APPEND(&findings->losses, mt_cause_kind(cause), mt_cause_words(cause), ns));
        mt_add(&findings->lost_ns, ns);
    }
    MT_SORT(&findings->losses, by_falling_loss);
    findings->core_ns = mt_finding_ns(context->core_ns);
    findings->timeline_scale = ledger->timeline_scale;
    findings->is_preempted_in_mpi = ledger->is_preempted_in_mpi;
    findings->shares_cores_in_mpi =
        ledger->is_preempted_in_mpi && shared_in_mpi_ns > preempted_in_mpi_ns / 4;
    return MT_OK;
}

static mt_status search(mt_finding_context *context, const mt_rank_metrics_list *chosen)
{
    const mt_diagnosis *diagnosis = context->diagnosis;
    bool has_crashed = diagnosis && diagnosis->how != MT_END_NONE;
    MT_TRY(mt_account_for_run(context->job, chosen, has_crashed ? MT_CAUSE_CRASH : MT_CAUSE_HANG,
                              &context->ledger));
    context->core_ns = mt_ledger_core_ns(&context->ledger);
    context->net_ns = mt_ledger_net_ns(&context->ledger);
    MT_TRY(list_losses(context));
    for (const mt_finding_kind *const *kind = mt_finding_kinds; *kind; kind++) {
        context->kind = *kind;
        if ((*kind)->precedence == MT_FINDING_OF_ENDING ? diagnosis != NULL : chosen->count > 0)
            (*kind)->find(context);
    }
    context->findings->outline = mt_outline(context);
    return context->short_of_memory || context->ledger.short_of_memory ? mt_fail_memory() : MT_OK;
}

mt_status mt_findings_make(const mt_job *job, const mt_rank_metrics_list *metrics, bool diagnoses,
                           mt_findings *findings)
{
    *findings = (mt_findings){.outline = ""};
    mt_finding_context context = {.job = job, .findings = findings};
    mt_diagnosis diagnosis = {0};
    mt_rank_metrics_list chosen = {0};
    mt_job_rank *ranks = calloc(metrics->count + 1, sizeof *ranks);
    mt_status status = ranks ? choose_ranks(job, metrics, ranks, &chosen) : mt_fail_memory();
    if (status == MT_OK && diagnoses && needs_diagnosis(job)) {
        status = mt_diagnose_job(job, &diagnosis);
        context.diagnosis = &diagnosis;
    }
    if (status == MT_OK)
        status = search(&context, &chosen);
    mt_diagnosis_free(&diagnosis);
    mt_ledger_free(&context.ledger);
    free(chosen.rows);
    free(ranks);
    return status;
}

void mt_findings_free(mt_findings *findings)
{
    free(findings->losses.rows);
    mt_pool_free(&findings->texts);
    *findings = (mt_findings){0};
}
