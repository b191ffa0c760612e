#include "model/load.h"

#include <math.h>
#include <string.h>

#include "model/rows.h"

static mt_load *load_of(const mt_job *job, mt_loads *loads, int32_t rank)
{
    const mt_job_rank *row = mt_job_find_rank(job, rank);
    return row ? &loads->rows[row - job->ranks.rows] : NULL;
}

static void add_timeline(const mt_job *job, mt_loads *loads)
{
    mt_load *load;
    MT_EACH (wait, &job->timeline.waits) {
        if (wait->kind != MT_WAIT_FINALIZE && (load = load_of(job, loads, wait->rank)))
            mt_add(&load->wait_ns, wait->wait_ns);
        if ((load = load_of(job, loads, wait->cause_rank)))
            mt_add(&load->caused_ns, wait->wait_ns);
    }
    MT_EACH (share, &job->timeline.path_ranks)
        if ((load = load_of(job, loads, share->rank)))
            load->path_ns = mt_plus(share->compute_ns, share->mpi_ns);
}

static void add_counter(mt_load *load, const char *event, const mt_job_counter *counter)
{
    int64_t in_compute = counter->in_mpi < 0 ? MT_ABSENT : counter->total - counter->in_mpi;
    if (strcmp(event, "PAPI_TOT_INS") == 0) {
        mt_add(&load->instructions, counter->total);
        mt_add(&load->compute_instructions, in_compute);
    } else if (strcmp(event, "PAPI_TOT_CYC") == 0) {
        mt_add(&load->cycles, counter->total);
    } else if (counter->thread == 0 && strcmp(event, "perf::TASK-CLOCK") == 0) {
        load->cpu_ns = counter->total;
        load->compute_cpu_ns = in_compute;
    }
}

mt_status mt_loads_make(const mt_job *job, mt_loads *loads)
{
    *loads = (mt_loads){0};
    MT_EACH (rank, &job->ranks) {
        bool traced = job->timeline.totals.traced_ranks > 0 && rank->timeline_ns > 0;
        MT_TRY(MT_APPEND(loads, .rank = rank, .wait_ns = traced ? 0 : MT_ABSENT,
                         .caused_ns = traced ? 0 : MT_ABSENT,
                         .path_ns = job->timeline.path_ranks.count ? 0 : MT_ABSENT,
                         .instructions = MT_ABSENT, .cycles = MT_ABSENT,
                         .compute_instructions = MT_ABSENT, .cpu_ns = MT_ABSENT,
                         .compute_cpu_ns = MT_ABSENT));
    }
    add_timeline(job, loads);
    mt_load *load;
    MT_EACH (counter, &job->counters)
        if ((load = load_of(job, loads, counter->rank)))
            add_counter(load, job->events.rows[counter->event].name, counter);
    MT_EACH (pair, &job->matrix) {
        if ((load = load_of(job, loads, pair->sender)))
            mt_add(&load->messages, pair->messages);
        if ((load = load_of(job, loads, pair->receiver)))
            mt_add(&load->messages, pair->messages);
    }
    return MT_OK;
}

double mt_load_stolen_ns(const mt_load *load)
{
    /* A rank that hardly ran was asleep or in I/O. And no preemption lasts much over 20 ms. */
    double compute_ns = (double)load->rank->compute_ns, cpu_ns = (double)load->compute_cpu_ns;
    if (cpu_ns < 0.05 * compute_ns || load->rank->preemptions <= 0)
        return 0;
    return fmin(fmax(compute_ns - cpu_ns, 0), (double)load->rank->preemptions * 20e6);
}

double mt_loads_instructions_per_cycle(const mt_load *loads, size_t count)
{
    double instructions = 0, cycles = 0;
    for (size_t i = 0; i < count; i++)
        if (loads[i].instructions >= 0 && loads[i].cycles > 0) {
            instructions += (double)loads[i].instructions;
            cycles += (double)loads[i].cycles;
        }
    return cycles > 0 ? instructions / cycles : NAN;
}
