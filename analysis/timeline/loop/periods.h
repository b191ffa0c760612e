/* The run cut at the main loop's steps, in job time. */
#ifndef MT_TIMELINE_LOOP_PERIODS_H
#define MT_TIMELINE_LOOP_PERIODS_H

#include "timeline/tables/tables.h"

enum { MT_MAX_PERIODS = 1 << 15 };

/* What the ranks did in a period. Noise is preemption. Work is compute and MPI-IO without it. */
typedef struct {
    int64_t compute_ns, work_ns; /* summed over the ranks; work only adds up over many periods */
    int64_t most_compute_ns, most_work_ns;
    int64_t sampled_ns;    /* summed: the work that samples found */
    int64_t sure_work_ns;  /* the most, even if all the noise near the period lay in it */
    int64_t noise_ns;      /* summed, in calls too: what can be said to lie here */
    int64_t near_noise_ns; /* the same and all that may */
    int32_t slowest_rank;
} mt_period_load;

/* The set-up, a step, several in a row if there are very many, or the end. */
typedef struct {
    int64_t start_ns;
    int64_t steps; /* 0 outside the loop, and where the timeline leaves part of it out */
    int64_t left_out_steps;
    double weight; /* of a thinned run's kept part; else 1 */
    int32_t phase;
    mt_period_load load;
} mt_period;

/* No rows if there is no loop. Otherwise the first is the set-up and the last is the end. */
typedef MT_ARRAY(mt_period) mt_periods;

/* Finds the periods of times that mostly rise. */
typedef struct {
    const mt_period *rows;
    size_t count, at;
    int64_t start_ns, end_ns; /* of that one */
} mt_period_finder;

static inline mt_period_finder mt_period_finder_open(const mt_periods *periods)
{
    return (mt_period_finder){periods->rows, periods->count, 0, 0, 0};
}

void mt_period_finder_move(mt_period_finder *finder, int64_t time_ns);

/* There must be periods. The first and the last reach without end. */
static inline size_t mt_period_at(mt_period_finder *finder, int64_t time_ns)
{
    if (time_ns < finder->start_ns || time_ns >= finder->end_ns)
        mt_period_finder_move(finder, time_ns);
    return finder->at;
}

static inline mt_phase mt_phase_at(mt_period_finder *finder, int64_t time_ns)
{
    return finder->count ? finder->rows[mt_period_at(finder, time_ns)].phase : MT_PHASE_STEADY;
}

/* Not of the last. */
static inline int64_t mt_period_ns(const mt_period *period)
{
    return period[1].start_ns - period->start_ns;
}

/* How many steps it stands for. */
static inline double mt_period_weighed_steps(const mt_period *period)
{
    return period->weight * (double)period->steps;
}

void mt_period_load_add(mt_period_load *sum, const mt_period_load *term);

#endif
