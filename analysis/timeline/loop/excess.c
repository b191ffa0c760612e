#include "timeline/loop/excess.h"

#include <math.h>

#include "base/rows.h"
#include "timeline/contrast/contrast.h"
#include "timeline/contrast/rounding.h"
#include "timeline/engine/shuffle_reader.h"
#include "timeline/ranks/sample.h"

enum { KINDS = MT_EXCESS_SLOWDOWN + 1, FINEST_PART = 200, EDGE_PART = 5 };
enum { SHARING_PART = 4 }; /* a rank has a share from a quarter of the largest on */

/* What a period's samples count for: positive on the side with more, negative on the other. */
typedef struct {
    double kinds[KINDS];
} weights;

typedef struct {
    struct {
        int32_t kind, routine, state;
    } key;
    float *ranks_ns;
} routine_excess;

typedef struct {
    const mt_ranks *ranks;
    const mt_periods *periods;
    const mt_frame_order *order;
    mt_shuffle *samples;
    mt_timeline *result;
    weights *weights; /* by period */
    mt_contrasts contrasts;
    mt_code_shares shares;
    int32_t kind; /* at hand */
    MT_HASH_MAP(routine_excess) routines;
} search;

/* Outliers are held against as many ordinary steps, and the last fifth against the first. */
static void weigh_periods(search *job)
{
    const mt_loop *loop = &job->result->loop;
    const mt_period *rows = job->periods->rows;
    size_t count = job->periods->count, edge = (count - 2) / EDGE_PART;
    double steps[KINDS][MT_SIDE_COUNT] = {{0}};
    job->weights[0].kinds[MT_EXCESS_SETUP] = rows[0].phase == MT_PHASE_SETUP;
    for (size_t i = 1; i < count - 1; i++) {
        double *own = job->weights[i].kinds;
        bool is_outlier = rows[i].phase == MT_PHASE_OUTLIER;
        if (rows[i].steps && loop->outliers)
            own[MT_EXCESS_OUTLIERS] = rows[i].weight * (is_outlier ? 1 : -1);
        if (rows[i].steps && loop->slowdown_ns && !is_outlier)
            own[MT_EXCESS_SLOWDOWN] = i <= edge ? -1 : i >= count - 1 - edge;
        for (int kind = MT_EXCESS_OUTLIERS; kind < KINDS; kind++)
            steps[kind][own[kind] < 0] += fabs(own[kind]) * (double)rows[i].steps;
    }
    for (size_t i = 1; i < count - 1; i++)
        for (int kind = MT_EXCESS_OUTLIERS; kind < KINDS; kind++)
            if (job->weights[i].kinds[kind] < 0)
                job->weights[i].kinds[kind] *=
                    steps[kind][MT_SIDE_MORE] / steps[kind][MT_SIDE_LESS];
}

typedef mt_status sample_taker(search *job, int32_t rank, const mt_thread_sample *sample,
                               int32_t kind, double weight);

static mt_status read_rank(search *job, int32_t rank, mt_shuffle_reader *reader, sample_taker *take)
{
    mt_period_finder finder = mt_period_finder_open(job->periods);
    int64_t to_node_ns = job->ranks->facts[rank].start_ns - mt_rank_start_ns(job->ranks, rank);
    for (const mt_thread_sample *sample; (sample = mt_shuffle_next(reader, mt_thread_sample));) {
        if (sample->state == MT_DOING_PREEMPTED ||
            !mt_rank_counts_at(job->ranks, rank, sample->time_ns + to_node_ns))
            continue;
        const double *own = job->weights[mt_period_at(&finder, sample->time_ns)].kinds;
        for (int32_t kind = 0; kind < KINDS; kind++)
            if (own[kind] != 0)
                MT_TRY(take(job, rank, sample, kind, own[kind]));
    }
    return MT_OK;
}

static mt_status read_ranks(search *job, sample_taker *take)
{
    mt_status status = MT_OK;
    for (int32_t rank = 0; status == MT_OK && rank < job->ranks->count; rank++) {
        mt_shuffle_reader reader = mt_shuffle_reader_open(job->samples, rank);
        status = read_rank(job, rank, &reader, take);
        mt_shuffle_reader_close(&reader);
    }
    return status;
}

static mt_status add_to_contrast(search *job, int32_t rank, const mt_thread_sample *sample,
                                 int32_t kind, double weight)
{
    (void)rank;
    double ns = fabs(weight) * (double)sample->duration_ns;
    return mt_contrasts_add(&job->contrasts, (mt_contrast_key){kind, sample->frame, sample->state},
                            weight < 0, ns, weight * weight * mt_sample_variance(sample));
}

static routine_excess *find_routine(search *job, int32_t kind, int32_t frame, int32_t state)
{
    return mt_hash_find(&job->routines,
                        {kind, mt_frame_routine_row(job->ranks->input, frame), state});
}

static mt_status add_to_rank(search *job, int32_t rank, const mt_thread_sample *sample,
                             int32_t kind, double weight)
{
    routine_excess *routine = find_routine(job, kind, sample->frame, sample->state);
    if (routine)
        routine->ranks_ns[rank] += (float)(weight * (double)sample->duration_ns);
    return MT_OK;
}

static mt_status add_row(void *context, int32_t frame, int32_t state, int64_t ns)
{
    search *job = context;
    routine_excess *routine = mt_hash_at(
        &job->routines, {job->kind, mt_frame_routine_row(job->ranks->input, frame), state});
    if (!routine || (!routine->ranks_ns &&
                     !(routine->ranks_ns = calloc((size_t)job->ranks->count, sizeof(float)))))
        return mt_fail_memory();
    return MT_APPEND(&job->result->excess, job->kind, frame, state, 0, -1, ns);
}

/* The edges show which code grows. What that cost is the work of all steps beyond the early ones.
 */
static double slowdown_work_ns(const search *job)
{
    double all_ns = 0, all_steps = 0, early_ns = 0, early_steps = 0;
    size_t count = job->periods->count, edge = MAX((count - 2) / 20, 2);
    for (size_t i = 1; i < count - 1; i++) {
        const mt_period *period = &job->periods->rows[i];
        if (!period->steps || period->phase == MT_PHASE_OUTLIER)
            continue;
        all_ns += period->weight * (double)period->load.work_ns;
        all_steps += mt_period_weighed_steps(period);
        if (i <= edge || early_steps == 0) {
            early_ns = all_ns;
            early_steps = all_steps;
        }
    }
    return early_steps > 0 ? all_ns - early_ns * all_steps / early_steps : 0;
}

static mt_status explain(search *job)
{
    double covered_ns[MT_SIDE_COUNT] = {0};
    for (size_t i = 0; i < job->periods->count; i++) {
        double weight = job->weights[i].kinds[job->kind];
        covered_ns[weight < 0] += fabs(weight) * (double)job->periods->rows[i].load.work_ns;
    }
    covered_ns[MT_SIDE_LESS] = fmax(covered_ns[MT_SIDE_LESS], 0);
    double amount_ns = covered_ns[MT_SIDE_MORE] - covered_ns[MT_SIDE_LESS];
    if (amount_ns <= 0)
        return MT_OK;
    job->shares.count = 0;
    MT_TRY(mt_contrast_explain(mt_contrasts_find(&job->contrasts, job->kind), job->order,
                               covered_ns, MT_DOING_USER, &job->shares));
    mt_code_shares_sort(&job->shares);
    int64_t whole_ns =
        (int64_t)fmin(job->kind == MT_EXCESS_SLOWDOWN ? slowdown_work_ns(job) : amount_ns, 0x1p62);
    return mt_round_shares(&(mt_rounding){whole_ns / FINEST_PART, 0, add_row, job}, &job->shares,
                           whole_ns);
}

static void name_ranks(search *job, mt_excess_row *row)
{
    const float *ranks_ns = find_routine(job, row->kind, row->frame, row->state)->ranks_ns;
    float most_ns = 0;
    for (int32_t rank = 0; rank < job->ranks->count; rank++)
        if (ranks_ns[rank] > most_ns) {
            most_ns = ranks_ns[rank];
            row->max_rank = rank;
        }
    for (int32_t rank = 0; rank < job->ranks->count; rank++)
        row->ranks += ranks_ns[rank] * SHARING_PART > most_ns;
}

static int compare_rows(const void *left, const void *right)
{
    const mt_excess_row *a = left, *b = right;
    return a->duration_ns != b->duration_ns ? MT_ORDER(b->duration_ns, a->duration_ns)
                                            : memcmp(a, b, offsetof(mt_excess_row, ranks));
}

static mt_status list_excess(search *job)
{
    weigh_periods(job);
    MT_TRY(read_ranks(job, add_to_contrast));
    MT_TRY(mt_contrasts_list(&job->contrasts, job->order));
    for (job->kind = 0; job->kind < KINDS; job->kind++)
        MT_TRY(explain(job));
    MT_TRY(read_ranks(job, add_to_rank));
    MT_EACH (row, &job->result->excess)
        name_ranks(job, row);
    MT_SORT(&job->result->excess, compare_rows);
    return mt_shuffle_status(job->samples);
}

mt_status mt_list_excess(const mt_ranks *ranks, const mt_periods *periods,
                         const mt_frame_order *order, mt_shuffle *samples, mt_timeline *result)
{
    if (result->loop.steps == 0)
        return MT_OK;
    search job = {ranks,   periods, order,
                  samples, result,  .weights = calloc(periods->count, sizeof(weights))};
    mt_status status = job.weights ? list_excess(&job) : mt_fail_memory();
    MT_HASH_EACH (routine, &job.routines)
        free(routine->ranks_ns);
    mt_hash_free(&job.routines);
    mt_contrasts_free(&job.contrasts);
    free(job.shares.rows);
    free(job.weights);
    return status;
}
