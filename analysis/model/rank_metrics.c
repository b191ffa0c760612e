#include "model/rank_metrics.h"

#include <math.h>
#include <string.h>

#include "base/rows.h"

static mt_rank_metrics *metrics_of(const mt_job *job, mt_rank_metrics_list *all, int32_t rank)
{
    const mt_job_rank *row = mt_job_find_rank(job, rank);
    return row ? &all->rows[row - job->ranks.rows] : NULL;
}

static void add_timeline(const mt_job *job, mt_rank_metrics_list *all)
{
    mt_rank_metrics *metrics;
    MT_EACH (wait, &job->timeline.waits) {
        if (wait->kind != MT_WAIT_FINALIZE && (metrics = metrics_of(job, all, wait->rank)))
            mt_add(&metrics->wait_ns, wait->wait_ns);
        if ((metrics = metrics_of(job, all, wait->cause_rank)))
            mt_add(&metrics->caused_ns, wait->wait_ns);
    }
    MT_EACH (share, &job->timeline.path_ranks)
        if ((metrics = metrics_of(job, all, share->rank)))
            metrics->path_ns = mt_plus(share->compute_ns, share->mpi_ns);
}

static void add_counter(mt_rank_metrics *metrics, const char *event, const mt_job_counter *counter)
{
    int64_t in_compute = counter->in_mpi < 0 ? MT_ABSENT : counter->total - counter->in_mpi;
    if (strcmp(event, "PAPI_TOT_INS") == 0) {
        mt_add(&metrics->instructions, counter->total);
        mt_add(&metrics->compute_instructions, in_compute);
    } else if (strcmp(event, "PAPI_TOT_CYC") == 0) {
        mt_add(&metrics->cycles, counter->total);
    } else if (counter->thread == 0 && strcmp(event, "perf::TASK-CLOCK") == 0) {
        metrics->cpu_ns = counter->total;
        metrics->compute_cpu_ns = in_compute;
    }
}

mt_status mt_rank_metrics_make(const mt_job *job, mt_rank_metrics_list *all)
{
    *all = (mt_rank_metrics_list){0};
    MT_EACH (rank, &job->ranks) {
        bool traced = job->timeline.totals.traced_ranks > 0 && rank->timeline_ns > 0;
        MT_TRY(MT_APPEND(all, .rank = rank, .wait_ns = traced ? 0 : MT_ABSENT,
                         .caused_ns = traced ? 0 : MT_ABSENT,
                         .path_ns = job->timeline.path_ranks.count ? 0 : MT_ABSENT,
                         .instructions = MT_ABSENT, .cycles = MT_ABSENT,
                         .compute_instructions = MT_ABSENT, .cpu_ns = MT_ABSENT,
                         .compute_cpu_ns = MT_ABSENT));
    }
    add_timeline(job, all);
    mt_rank_metrics *metrics;
    MT_EACH (counter, &job->counters)
        if ((metrics = metrics_of(job, all, counter->rank)))
            add_counter(metrics, job->events.rows[counter->event].name, counter);
    MT_EACH (pair, &job->matrix) {
        if ((metrics = metrics_of(job, all, pair->sender)))
            mt_add(&metrics->messages, pair->messages);
        if ((metrics = metrics_of(job, all, pair->receiver)))
            mt_add(&metrics->messages, pair->messages);
    }
    return MT_OK;
}

double mt_rank_metrics_stolen_ns(const mt_rank_metrics *metrics)
{
    /* A rank that hardly ran was asleep or in I/O. And no preemption lasts much over 20 ms. */
    double compute_ns = (double)metrics->rank->compute_ns, cpu_ns = (double)metrics->compute_cpu_ns;
    if (cpu_ns < 0.05 * compute_ns || metrics->rank->preemptions <= 0)
        return 0;
    return fmin(fmax(compute_ns - cpu_ns, 0), (double)metrics->rank->preemptions * 20e6);
}

double mt_rank_metrics_ipc(const mt_rank_metrics *all, size_t count)
{
    double instructions = 0, cycles = 0;
    for (size_t i = 0; i < count; i++)
        if (all[i].instructions >= 0 && all[i].cycles > 0) {
            instructions += (double)all[i].instructions;
            cycles += (double)all[i].cycles;
        }
    return cycles > 0 ? instructions / cycles : NAN;
}
