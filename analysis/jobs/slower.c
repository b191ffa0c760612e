#include "jobs/slower.h"

#include <math.h>

#include "base/rows.h"
#include "jobs/series.h"

#define LEAST_RATIO 1.15
#define LEAST_RATIO_OF_ONE_RUN 1.5 /* to the slowest of those before it */
#define LEAST_DIFFERENCE_NS 1e8

enum { FEWEST_RUNS = 4, FEWEST_BEFORE = 2 };

static double log_wall(const mt_listed_job *run)
{
    return log((double)run->summary.numbers.wall_ns);
}

/* The run at which a step up in the logarithm of wall time fits best, by least squares. */
static size_t find_step(const mt_listed_job *const *runs, size_t count)
{
    double total = 0, before = 0, best = 0;
    size_t step = 0;
    for (size_t i = 0; i < count; i++)
        total += log_wall(runs[i]);
    for (size_t i = 1; i < count; i++) {
        before += log_wall(runs[i - 1]);
        double rise = (total - before) / (double)(count - i) - before / (double)i;
        double fit = rise * sqrt((double)i * (double)(count - i));
        if (i >= FEWEST_BEFORE && fit > best) {
            best = fit;
            step = i;
        }
    }
    return step;
}

/* The step must stand out of the scatter, and last until now: nine in ten of the runs since are
 * slower than nine in ten of those before. */
static mt_status judge(void *context, const mt_listed_job **runs, size_t count, double *room)
{
    size_t before = count >= FEWEST_RUNS ? find_step(runs, count) : 0, since = count - before;
    if (!before)
        return MT_OK;
    mt_slower_program found = {runs[before],
                               runs[count - 1],
                               (int64_t)before,
                               (int64_t)since,
                               mt_series_median_ns(runs, before, room),
                               mt_series_median_ns(runs + before, since, room + before)};
    double upper_ns = room[before - 1 - before / 10], lower_ns = room[before + since / 10];
    double margin = since == 1 ? LEAST_RATIO_OF_ONE_RUN : count < 3 * FEWEST_RUNS ? LEAST_RATIO : 1;
    if (found.since_ns < found.before_ns * LEAST_RATIO ||
        found.since_ns < found.before_ns + LEAST_DIFFERENCE_NS || lower_ns <= upper_ns * margin ||
        (double)found.latest->summary.numbers.wall_ns <= upper_ns)
        return MT_OK;
    mt_slower_program *row = mt_array_push(&((mt_listing *)context)->slower);
    return row ? (*row = found, MT_OK) : mt_fail_memory();
}

static double cost_of(const mt_slower_program *row)
{
    return (row->since_ns - row->before_ns) *
           (double)(row->runs_since * row->latest->summary.numbers.ranks);
}

static int by_falling_cost(const void *a, const void *b)
{
    return MT_ORDER(cost_of(b), cost_of(a));
}

mt_status mt_slower_find(mt_listing *listing)
{
    MT_TRY(mt_series_each(listing, judge, listing));
    MT_SORT(&listing->slower, by_falling_cost);
    return MT_OK;
}
