#include "timeline/survey/survey.h"

#include "base/rows.h"
#include "timeline/engine/partition.h"
#include "timeline/engine/step.h"
#include "timeline/survey/loads.h"
#include "timeline/survey/savings.h"

enum { SAMPLES, SAVINGS, STRETCHES };
#define MOST_WEIGHT_FACTOR 1.25 /* any further time is in calls of a kind that no part shows */

typedef struct {
    _Alignas(128) mt_loads loads;
} thread_loads;

typedef struct {
    const mt_team *team;
    mt_ranks *ranks;
    mt_shuffle *spans, *samples;
    mt_periods *periods;
    thread_loads threads[MT_TEAM_MAX_THREADS];
} job_survey;

typedef struct {
    int32_t rank;
    const mt_node_clock *clock;
    mt_loads *loads; /* NULL without a loop */
    mt_savings savings;
    mt_shuffle_writer *out;
    mt_shuffle_reader samples;
    const mt_thread_sample *next;
    /* Of a thinned run: the time in calls that was kept, and what else that stands for. */
    double kept_mpi_ns, estimated_mpi_ns;
    bool has_polled;
} rank_survey;

static void take_sample(rank_survey *survey)
{
    mt_thread_sample sample = *survey->next;
    sample.time_ns = mt_job_time_ns(survey->clock, sample.time_ns);
    if (survey->loads)
        mt_loads_add_sample(survey->loads, &sample);
    if (!sample.is_in_call) {
        mt_savings_take_sample(&survey->savings, &sample);
        *mt_shuffle_add(survey->out, survey->rank, mt_thread_sample) = sample;
    }
    survey->next = mt_shuffle_next(&survey->samples, mt_thread_sample);
}

static inline void add_load(rank_survey *survey, const mt_span *span, int64_t work_ns)
{
    int64_t end_ns = mt_job_time_ns(survey->clock, mt_moment_ns(span->end)),
            start_ns = end_ns - span->span_ns;
    int64_t stretch_ns = MAX(work_ns - span->gap_ns, 0);
    mt_loads_add(survey->loads, MT_LOAD_COMPUTE, start_ns - stretch_ns, start_ns, stretch_ns);
    if (work_ns > stretch_ns)
        mt_loads_add(survey->loads, MT_LOAD_COMPUTE, start_ns, end_ns, work_ns - stretch_ns);
    if (!(span->flags & MT_SPAN_FILE) || span->span_ns == 0)
        return;
    mt_loads_add(survey->loads, MT_LOAD_FILE, start_ns, end_ns, span->span_ns);
    *mt_shuffle_add(survey->out, survey->rank, mt_thread_sample) = (mt_thread_sample){
        end_ns - span->span_ns / 2, span->span_ns, span->frame, MT_DOING_IO, true, UINT16_MAX};
}

static void weigh_call(rank_survey *survey, const mt_kept *kept, const mt_span *span)
{
    int64_t end_ns = mt_job_time_ns(survey->clock, mt_moment_ns(span->end));
    double weight = mt_kept_weight(kept, end_ns - span->span_ns, end_ns);
    double ns = span->flags & MT_SPAN_LEFT_OUT ? 0 : (double)span->span_ns;
    survey->kept_mpi_ns += MIN(weight, 1) * ns;
    survey->estimated_mpi_ns += MAX(weight - 1, 0) * ns;
    survey->has_polled |= span->flags & MT_SPAN_POLLS;
}

/* The totals count the time between polls in another way, and so cannot correct that. */
static double find_weight_factor(const rank_survey *survey, const mt_rank_facts *facts)
{
    if (survey->has_polled || survey->estimated_mpi_ns <= 0)
        return 1;
    double missing_ns = (double)facts->mpi_ns - survey->kept_mpi_ns;
    return MIN(MAX(missing_ns, 0) / survey->estimated_mpi_ns, MOST_WEIGHT_FACTOR);
}

static mt_status walk_spans(rank_survey *survey, const mt_kept *kept, mt_shuffle_reader *spans)
{
    int64_t computed_ns = 0;
    int32_t site_before = -1;
    for (const mt_span *span; (span = mt_shuffle_next(spans, mt_span)); site_before = span->site) {
        int64_t end_ns = mt_moment_ns(span->end),
                work_ns = mt_span_take_work_ns(span, &computed_ns);
        while (survey->next && survey->next->time_ns <= end_ns)
            take_sample(survey);
        MT_TRY(mt_savings_take_span(&survey->savings, span, site_before, work_ns));
        if (kept->is_thinned)
            weigh_call(survey, kept, span);
        if (survey->loads)
            add_load(survey, span, work_ns);
    }
    return MT_OK;
}

static void write_stretches(const mt_ranks *ranks, const mt_savings *savings,
                            mt_shuffle_writer *out)
{
    MT_EACH (total, &savings->totals) {
        if (total->stretch == 0)
            continue;
        mt_stretch_total *row = mt_shuffle_add(out, savings->rank, mt_stretch_total);
        *row = *total;
        row->site_before = mt_rank_job_site(ranks, savings->rank, total->site_before);
        row->site_after = mt_rank_job_site(ranks, savings->rank, total->site_after);
    }
}

static mt_status survey_rank(void *context, int32_t rank, int32_t thread, mt_shuffle_writer *out)
{
    job_survey *job = context;
    const mt_ranks *ranks = job->ranks;
    const mt_scenario *scenario = ranks->input->scenario;
    mt_loads *loads = job->periods->count ? &job->threads[thread].loads : NULL;
    if (!ranks->facts[rank].has_timeline)
        return MT_OK;
    if (loads && !loads->sums)
        MT_TRY(mt_loads_open(loads, job->periods));
    rank_survey survey = {rank,
                          mt_rank_clock(ranks, rank),
                          loads,
                          {rank, ranks->facts[rank].sample_period_ns,
                           scenario ? scenario->frame_speeds : NULL, &ranks->kept,
                           mt_rank_clock(ranks, rank), .out = &out[SAVINGS]},
                          &out[SAMPLES],
                          .samples = mt_shuffle_reader_open(job->samples, rank)};
    survey.next = mt_shuffle_next(&survey.samples, mt_thread_sample);
    mt_shuffle_reader spans = mt_shuffle_reader_open(job->spans, rank);
    mt_status status = walk_spans(&survey, &ranks->kept, &spans);
    job->ranks->facts[rank].weight_factor = find_weight_factor(&survey, &ranks->facts[rank]);
    mt_shuffle_reader_close(&spans);
    mt_shuffle_reader_close(&survey.samples);
    if (status == MT_OK) {
        mt_savings_share_out(&survey.savings, job->spans);
        write_stretches(ranks, &survey.savings, &out[STRETCHES]);
    }
    if (loads)
        mt_loads_end_rank(loads, rank, ranks->facts[rank].sample_period_ns,
                          !ranks->input->is_selective || ranks->given[rank].selected_count);
    mt_savings_free(&survey.savings);
    return status;
}

static mt_status write_loads(void *context, int64_t process, mt_bytes *bytes)
{
    (void)process;
    const job_survey *job = context;
    size_t count = job->periods->count;
    mt_period_load *sums = bytes->data = calloc(1, bytes->size = count * sizeof *sums);
    if (!sums)
        return mt_fail_memory();
    for (const thread_loads *own = job->threads; own < job->threads + job->team->threads; own++)
        for (size_t at = 0; own->loads.sums && at < count; at++)
            mt_period_load_add(&sums[at], &own->loads.sums[at]);
    return MT_OK;
}

static mt_status read_loads(void *context, int64_t process, mt_bytes bytes)
{
    (void)process;
    const job_survey *job = context;
    const mt_period_load *sums = bytes.data;
    MT_EACH (period, job->periods)
        mt_period_load_add(&period->load, sums++);
    return MT_OK;
}

mt_status mt_survey_ranks(const mt_team *team, mt_ranks *ranks, mt_shuffle *spans,
                          mt_shuffle *samples, mt_periods *periods, mt_surveyed *rows)
{
    job_survey job = {team, ranks, spans, samples, .periods = periods};
    mt_scratch *scratch = spans->tape.scratch;
    mt_shuffle_open(&rows->samples, sizeof(mt_thread_sample), ranks->count, scratch);
    mt_shuffle_open(&rows->savings, sizeof(mt_saving), ranks->count, scratch);
    mt_shuffle_open(&rows->stretches, sizeof(mt_stretch_total), ranks->count, scratch);
    rows->samples.is_reread = true;
    mt_step step = {
        "laying samples beside calls",
        ranks->firsts,
        survey_rank,
        &job,
        {[SAMPLES] = &rows->samples, [SAVINGS] = &rows->savings, [STRETCHES] = &rows->stretches},
        {spans, samples}};
    mt_status status = mt_step_run(team, &step);
    mt_shuffle_close(samples);
    if (status == MT_OK && ranks->kept.is_thinned)
        status = mt_partition_share(team, ranks->firsts, ranks->facts, sizeof *ranks->facts);
    if (status == MT_OK && periods->count)
        status = mt_team_map(team, NULL, team->processes, write_loads, read_loads, &job);
    for (int32_t thread = 0; thread < team->threads; thread++)
        mt_loads_close(&job.threads[thread].loads);
    return status;
}

void mt_surveyed_close(mt_surveyed *rows)
{
    mt_shuffle_close(&rows->samples);
    mt_shuffle_close(&rows->savings);
    mt_shuffle_close(&rows->stretches);
}
