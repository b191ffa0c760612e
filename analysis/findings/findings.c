#include "findings/findings.h"

#include <math.h>

#include "base/pool.h"
#include "findings/context.h"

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

/* `ranks` has room for a copy of each, which the context's metrics then point to. */
static mt_status choose_ranks(mt_finding_context *context, const mt_rank_metrics_list *all,
                              mt_job_rank *ranks, int64_t still_ns)
{
    const mt_job *job = context->job;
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
        mt_rank_metrics *copy = mt_array_push(&context->metrics);
        if (!copy)
            return mt_fail_memory();
        *copy = *metrics;
        copy->rank = rank;
    }
    return MT_OK;
}

static void survey(mt_finding_context *context, int64_t still_ns)
{
    const mt_job_info *info = &context->job->info;
    MT_EACH (metrics, &context->metrics) {
        const mt_job_rank *rank = metrics->rank;
        context->mean_compute_ns += (double)rank->compute_ns / (double)context->metrics.count;
        context->run_ns = fmax(context->run_ns, (double)rank->wall_ns - (double)rank->paused_ns);
        if (!context->busiest || rank->compute_ns > context->busiest->rank->compute_ns)
            context->busiest = metrics;
    }
    double useful_ns = info->useful_run_ns >= 0 ? (double)info->useful_run_ns : context->run_ns;
    double compute_ns = context->busiest ? (double)context->busiest->rank->compute_ns : 0;
    double lost_ns = isnan(info->transfer_efficiency) ? useful_ns - (double)still_ns - compute_ns
                                                      : (1 - info->transfer_efficiency) * useful_ns;
    context->transfer_ns = fmax(lost_ns, 0);
    context->ideal_ns = info->transfer_efficiency * useful_ns - (double)still_ns;
}

static bool needs_diagnosis(const mt_job *job)
{
    MT_EACH (rank, &job->ranks)
        if (rank->ending != MT_ENDING_FINALIZED || rank->end_signal)
            return true;
    return false;
}

static mt_status search(mt_finding_context *context, const mt_rank_metrics_list *metrics,
                        mt_job_rank *ranks)
{
    int64_t still_ns = standstill_ns(context->job);
    MT_TRY(choose_ranks(context, metrics, ranks, still_ns));
    survey(context, still_ns);
    for (const mt_finding_kind *const *kind = mt_finding_kinds; *kind; kind++) {
        context->kind = *kind;
        if ((*kind)->precedence == MT_FINDING_OF_ENDING ? context->diagnosis != NULL
                                                        : context->busiest != NULL)
            (*kind)->find(context);
    }
    return context->short_of_memory ? mt_fail_memory() : MT_OK;
}

mt_status mt_findings_make(const mt_job *job, const mt_rank_metrics_list *metrics, bool diagnoses,
                           mt_findings *findings)
{
    *findings = (mt_findings){.outline = ""};
    mt_finding_context context = {.job = job, .findings = findings};
    mt_diagnosis diagnosis = {0};
    mt_job_rank *ranks = calloc(metrics->count + 1, sizeof *ranks);
    mt_status status = ranks ? MT_OK : mt_fail_memory();
    if (status == MT_OK && diagnoses && needs_diagnosis(job)) {
        status = mt_diagnose_job(job, &diagnosis);
        context.diagnosis = &diagnosis;
    }
    if (status == MT_OK)
        status = search(&context, metrics, ranks);
    mt_diagnosis_free(&diagnosis);
    free(context.metrics.rows);
    free(ranks);
    return status;
}

void mt_findings_free(mt_findings *findings)
{
    mt_pool_free(&findings->texts);
    *findings = (mt_findings){0};
}
