#include "timeline/loop/outliers.h"

#include <math.h>

#include "timeline/loop/median.h"

enum { FEWEST_STEPS = 8, FEWEST_AROUND = 7, MOST_AROUND = 64 }; /* on either side */
enum { SPREADS = 6, FEWEST_REGULAR = 3, MOST_PART = 4 };

/* An outlier is this much longer than usual; less if such steps come regularly. */
#define FACTOR 2.0
#define REGULAR_FACTOR 1.3
#define LEAST_NS 2e6 /* an interrupt, or a hypervisor, takes less and leaves no trace */

static void find_usual(mt_step_times *steps, double *values)
{
    size_t around = MIN(MAX(steps->count / 20, FEWEST_AROUND), MOST_AROUND);
    size_t stride = around < MOST_AROUND ? around / 4 : around;
    for (size_t at = 0; at < steps->count; at += stride) {
        size_t middle = at + stride / 2, first = middle > around ? middle - around : 0;
        size_t count = MIN(middle + around + 1, steps->count) - first;
        bool has_noise = false;
        for (size_t i = 0; i < count; i++) {
            values[i] = steps->rows[first + i].ns;
            has_noise |= values[i] != steps->rows[first + i].quiet_ns;
        }
        double measured_ns = mt_median(values, count);
        for (size_t i = 0; has_noise && i < count; i++)
            values[i] = steps->rows[first + i].quiet_ns;
        double usual_ns = has_noise ? mt_median(values, count) : measured_ns;
        for (size_t i = at; i < MIN(at + stride, steps->count); i++) {
            steps->rows[i].usual_ns = usual_ns;
            steps->rows[i].spread_ns = usual_ns - values[count / 4];
            steps->rows[i].measured_ns = measured_ns;
        }
    }
}

static bool is_long(const mt_step_time *step)
{
    return step->quiet_ns > REGULAR_FACTOR * step->usual_ns &&
           step->quiet_ns > step->usual_ns + SPREADS * step->spread_ns / 2;
}

static bool is_far_too_long(const mt_step_time *step, double least_excess_ns)
{
    double excess_ns = step->least_ns - step->usual_ns;
    return step->least_ns > FACTOR * step->usual_ns && excess_ns > SPREADS * step->spread_ns &&
           excess_ns * (double)step->period->steps > least_excess_ns &&
           step->ns > REGULAR_FACTOR * step->measured_ns;
}

typedef struct {
    int64_t period, remainder; /* of the steps' numbers */
    int64_t hits;
} rhythm;

static bool is_due(const mt_step_time *step, const rhythm *beat)
{
    return beat->period &&
           (beat->remainder - step->number % beat->period + beat->period) % beat->period <
               step->period->steps;
}

/* Of the steps that are due, nearly all must be long, and of the others few. */
static void try_rhythm(const mt_step_times *steps, rhythm beat, rhythm *best)
{
    int64_t due = 0, strays = 0;
    MT_EACH (step, steps) {
        due += is_due(step, &beat);
        *(is_due(step, &beat) ? &beat.hits : &strays) += is_long(step);
    }
    int64_t others = (int64_t)steps->count - due;
    double chance = ((double)strays + 0.5) / (double)(others + 1);
    if (beat.hits >= FEWEST_REGULAR && 5 * beat.hits >= 4 * due &&
        MOST_PART * due <= (int64_t)steps->count + MOST_PART && MOST_PART * strays < others &&
        pow(chance, (double)(2 * beat.hits - due - 2)) < 0.03 / (double)(1 + strays * strays) &&
        beat.hits > best->hits)
        *best = beat;
}

/* The longest steps are the least likely to be noise, so their distances are tried as periods. */
static rhythm find_rhythm(const mt_step_times *steps, double *values)
{
    enum { TRIES = 64 };
    size_t count = 0;
    MT_EACH (step, steps)
        if (is_long(step))
            values[count++] = step->quiet_ns / fmax(step->usual_ns, 1);
    double least = count > TRIES ? mt_median(values, count) : 0;
    rhythm best = {0};
    const mt_step_time *before[3] = {0};
    int tries = 0;
    MT_EACH (step, steps) {
        if (!is_long(step) || step->quiet_ns < least * step->usual_ns || ++tries > TRIES)
            continue;
        for (size_t i = 0; i < MT_COUNT(before) && before[i]; i++) {
            int64_t period = step->number - before[i]->number;
            if (period != best.period)
                try_rhythm(steps, (rhythm){period, step->number % period, 0}, &best);
        }
        before[2] = before[1];
        before[1] = before[0];
        before[0] = step;
    }
    return best;
}

/* Noise can be regular too. Where there was enough of it to make those steps long, they must also
 * hold clearly more samples of work than the others. */
static bool is_noise(const mt_step_times *steps, const rhythm *beat, const mt_noise *noise)
{
    double excess_ns = 0, near_ns = 0, sampled_ns[2] = {0}, counts[2] = {0};
    MT_EACH (step, steps) {
        bool due = is_due(step, beat);
        sampled_ns[due] += (double)step->period->load.sampled_ns;
        counts[due] += (double)step->period->steps;
        excess_ns += due * (step->quiet_ns - step->usual_ns) * (double)step->period->steps;
        near_ns += due * (step->quiet_ns - step->least_ns) * (double)step->period->steps;
    }
    double usual_ns = sampled_ns[false] * counts[true] / fmax(counts[false], 1);
    return 2 * fmin(near_ns, noise->all_ns) > excess_ns &&
           sampled_ns[true] < usual_ns + 2 * sqrt((usual_ns + noise->grain_ns) * noise->grain_ns);
}

/* The excess from which an irregular step is an outlier. Small ones count only if together they are
 * far more than all preemption. */
static double least_irregular_ns(const mt_step_times *steps, const rhythm *beat,
                                 const mt_noise *noise)
{
    size_t count = 0;
    double small_ns = 0, large_ns = LEAST_NS + 2 * noise->grain_ns;
    MT_EACH (step, steps) {
        if (is_due(step, beat) || !is_far_too_long(step, LEAST_NS))
            continue;
        count++;
        if (!is_far_too_long(step, large_ns))
            small_ns += (step->least_ns - step->usual_ns) * (double)step->period->steps;
    }
    if (noise->is_unseen || MOST_PART * count > steps->count)
        return INFINITY;
    return small_ns > 2 * (noise->all_ns + large_ns) ? LEAST_NS : large_ns;
}

void mt_find_outliers(mt_step_times *steps, const mt_noise *noise, double *values, mt_loop *loop)
{
    find_usual(steps, values);
    if (steps->count < FEWEST_STEPS)
        return;
    rhythm beat = find_rhythm(steps, values);
    if (beat.period && is_noise(steps, &beat, noise))
        beat = (rhythm){0};
    double least_ns = least_irregular_ns(steps, &beat, noise);
    double regular_ns = 0, all_ns = 0, count = 0;
    MT_EACH (step, steps) {
        bool is_regular = is_due(step, &beat) && is_long(step);
        if (!is_regular && !is_far_too_long(step, least_ns))
            continue;
        double excess_ns =
            (step->quiet_ns - step->usual_ns) * mt_period_weighed_steps(step->period);
        step->period->phase = MT_PHASE_OUTLIER;
        count += step->period->weight;
        regular_ns += is_regular ? excess_ns : 0;
        all_ns += excess_ns;
    }
    loop->outliers = llround(count);
    loop->outlier_excess_ns = (int64_t)all_ns;
    loop->outlier_period = 2 * regular_ns > all_ns ? beat.period : 0;
}
