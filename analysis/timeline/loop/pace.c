#include "timeline/loop/pace.h"

#include <math.h>

#include "base/rows.h"
#include "timeline/loop/median.h"
#include "timeline/loop/outliers.h"

enum { PARTS = 5, FEWEST_STEPS_FOR_TREND = 2 * PARTS };

/* A core that shares its caches or its other hardware thread for a while can be slower by half. So
 * less than a trebling must be steady growth. */
#define LEAST_GROWTH 1.3
#define LEAST_JUMP 3.0
#define MUCH_NOISE 0.08 /* of the loop's time, on one rank */

typedef struct {
    mt_step_times steps;
    mt_noise noise;
    int32_t ranks;
    double *values; /* room for one for each */
} pace;

static mt_status list_steps(pace *all, mt_periods *periods, mt_loop *loop)
{
    int64_t number = 0;
    for (mt_period *period = periods->rows + 1; period < periods->rows + periods->count - 1;
         period++) {
        const mt_period_load *load = &period->load;
        double steps = (double)period->steps, ns = (double)mt_period_ns(period);
        number += period->left_out_steps;
        if (period->steps == 0)
            continue;
        double quiet_ns = fmax((double)load->most_work_ns, ns - (double)load->noise_ns);
        MT_TRY(MT_APPEND(&all->steps, period, number, ns / steps, quiet_ns / steps,
                         .least_ns =
                             fmax((double)load->sure_work_ns, ns - (double)load->near_noise_ns) /
                             steps));
        number += period->steps;
    }
    loop->steps = all->steps.count ? number : 0;
    all->values = calloc(all->steps.count + 1, sizeof *all->values);
    return all->values ? MT_OK : mt_fail_memory();
}

/* The median of the ordinary steps among these, in quiet time or as measured. */
static double ordinary_ns(const pace *all, size_t first, size_t end, bool is_quiet)
{
    size_t count = 0;
    for (const mt_step_time *step = all->steps.rows + first; step < all->steps.rows + end; step++)
        if (step->period->phase != MT_PHASE_OUTLIER)
            all->values[count++] = is_quiet ? step->quiet_ns : step->ns;
    return mt_median(all->values, count);
}

/* The mean rank's work in one of those. */
static double mean_work_ns(const pace *all, size_t first, size_t end)
{
    double work_ns = 0, steps = 0;
    for (const mt_step_time *step = all->steps.rows + first; step < all->steps.rows + end; step++)
        if (step->period->phase != MT_PHASE_OUTLIER) {
            work_ns += step->period->weight * (double)step->period->load.work_ns;
            steps += mt_period_weighed_steps(step->period);
        }
    return work_ns / fmax(steps, 1) / all->ranks;
}

static bool grows(const double parts_ns[PARTS], bool must_be_steady)
{
    double rise_ns = parts_ns[PARTS - 1] - parts_ns[0];
    int rises = 0, falls = 0;
    for (size_t part = 1; part < PARTS; part++) {
        rises += parts_ns[part] - parts_ns[part - 1] > rise_ns / 16;
        falls += parts_ns[part - 1] - parts_ns[part] > rise_ns / 8;
    }
    if (falls || parts_ns[0] <= 0 || parts_ns[PARTS - 1] < LEAST_GROWTH * parts_ns[0])
        return false;
    if (must_be_steady)
        return rises == PARTS - 1;
    return rises >= PARTS - 2 || parts_ns[PARTS - 1] >= LEAST_JUMP * parts_ns[0];
}

/* Whether the samples of running code do not deny the growth. They are blind to noise. */
static bool have_samples_grown(const pace *all)
{
    size_t part = all->steps.count / PARTS;
    double ns[2] = {0}, steps[2] = {0};
    for (size_t i = 0; i < 2 * part; i++) {
        const mt_period *period =
            all->steps.rows[i < part ? i : all->steps.count - 2 * part + i].period;
        if (period->phase == MT_PHASE_OUTLIER)
            continue;
        ns[i >= part] += (double)period->load.sampled_ns;
        steps[i >= part] += (double)period->steps;
    }
    return ns[1] * steps[0] >= LEAST_GROWTH * ns[0] * steps[1];
}

/* Much noise is in every step, and can only be taken out of the sums over many. */
static void find_noisy_trend(const pace *all, mt_loop *loop)
{
    size_t count = all->steps.count;
    double parts_ns[PARTS], steps = 0;
    for (size_t part = 0; part < PARTS; part++)
        parts_ns[part] = mean_work_ns(all, part * count / PARTS, (part + 1) * count / PARTS);
    if (!grows(parts_ns, all->noise.is_unseen) || !have_samples_grown(all))
        return;
    double early_ns = parts_ns[0] - fmin(fmax(parts_ns[1] - parts_ns[0], 0), parts_ns[0]) / 2;
    MT_EACH (step, &all->steps)
        steps += mt_period_weighed_steps(step->period);
    loop->early_ns = (int64_t)early_ns;
    loop->late_ns =
        (int64_t)(parts_ns[PARTS - 1] + fmax(parts_ns[PARTS - 1] - parts_ns[PARTS - 2], 0) / 2);
    loop->slowdown_ns = (int64_t)fmax((mean_work_ns(all, 0, count) - early_ns) * steps, 0);
}

static void find_quiet_trend(const pace *all, mt_loop *loop)
{
    size_t count = all->steps.count;
    double parts_ns[PARTS], cost_ns = 0;
    for (size_t part = 0; part < PARTS; part++)
        parts_ns[part] = ordinary_ns(all, part * count / PARTS, (part + 1) * count / PARTS, true);
    if (loop->late_ns <= loop->early_ns || !grows(parts_ns, all->noise.is_unseen))
        return;
    MT_EACH (step, &all->steps) {
        double ns = step->period->phase == MT_PHASE_OUTLIER
                        ? step->usual_ns
                        : fmin(step->quiet_ns, 2 * step->usual_ns);
        cost_ns += (ns - (double)loop->early_ns) * mt_period_weighed_steps(step->period);
    }
    loop->slowdown_ns = (int64_t)fmax(cost_ns, 0);
}

static void find_trend(const pace *all, mt_loop *loop)
{
    size_t count = all->steps.count, edge = MIN(MAX(count / 20, 3), count);
    loop->median_ns = (int64_t)ordinary_ns(all, 0, count, false);
    loop->early_ns = (int64_t)ordinary_ns(all, 0, edge, true);
    loop->late_ns = (int64_t)ordinary_ns(all, count - edge, count, true);
    if (count < FEWEST_STEPS_FOR_TREND)
        return;
    if (all->noise.most_ns > MUCH_NOISE * (double)(loop->end_ns - loop->start_ns))
        find_noisy_trend(all, loop);
    else
        find_quiet_trend(all, loop);
}

static mt_noise noise_of(const mt_ranks *ranks)
{
    mt_noise noise = {0};
    for (const mt_rank_facts *facts = ranks->facts; facts < ranks->facts + ranks->count; facts++) {
        double ns = (double)(facts->preempted_ns + facts->mpi_preempted_ns);
        noise = (mt_noise){noise.is_unseen || facts->has_unseen_noise, noise.all_ns + ns,
                           fmax(noise.most_ns, ns),
                           fmax(noise.grain_ns, (double)facts->sample_period_ns)};
    }
    return noise;
}

static mt_status list_iterations(const pace *all, mt_timeline *result)
{
    MT_EACH (step, &all->steps) {
        const mt_period *period = step->period;
        const mt_period_load *load = &period->load;
        double mean_ns = (double)load->compute_ns / result->totals.traced_ranks;
        MT_TRY(MT_APPEND(&result->iterations, step->number, period->steps, period->start_ns,
                         mt_period_ns(period), load->most_compute_ns ? load->slowest_rank : -1,
                         period->phase == MT_PHASE_OUTLIER,
                         load->most_compute_ns ? mean_ns / (double)load->most_compute_ns : NAN));
    }
    return MT_OK;
}

mt_status mt_judge_pace(const mt_ranks *ranks, mt_periods *periods, mt_timeline *result)
{
    if (periods->count == 0)
        return MT_OK;
    pace all = {.noise = noise_of(ranks), .ranks = result->totals.traced_ranks};
    mt_loop *loop = &result->loop;
    mt_status status = list_steps(&all, periods, loop);
    if (status == MT_OK && all.steps.count) {
        loop->start_ns = periods->rows[1].start_ns;
        loop->end_ns = periods->rows[periods->count - 1].start_ns;
        mt_find_outliers(&all.steps, &all.noise, all.values, loop);
        find_trend(&all, loop);
        status = list_iterations(&all, result);
    }
    free(all.steps.rows);
    free(all.values);
    return status;
}
