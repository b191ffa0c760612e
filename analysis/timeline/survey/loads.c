#include "timeline/survey/loads.h"

#include <string.h>

#include "base/rows.h"
#include "timeline/shares/bins.h"

/* How far from its sample preemption may lie. */
enum { BEFORE_NS = 50000000, AFTER_NS = 30000000 };

mt_status mt_loads_open(mt_loads *loads, const mt_periods *periods)
{
    *loads =
        (mt_loads){mt_period_finder_open(periods), calloc(periods->count, sizeof *loads->own_ns),
                   calloc(periods->count, sizeof *loads->sums)};
    return loads->own_ns && loads->sums ? MT_OK : mt_fail_memory();
}

void mt_loads_close(mt_loads *loads)
{
    free(loads->own_ns);
    free(loads->sums);
}

void mt_loads_spread(mt_loads *loads, mt_load_part part, int64_t start_ns, int64_t end_ns,
                     int64_t amount_ns)
{
    for (int64_t time_ns = start_ns, done_ns = 0; done_ns < amount_ns;
         time_ns = loads->finder.end_ns) {
        int64_t *sum_ns = &loads->own_ns[mt_period_at(&loads->finder, time_ns)][part];
        int64_t due_ns = mt_part_before(loads->finder.end_ns, start_ns, end_ns, amount_ns);
        *sum_ns = mt_plus(*sum_ns, due_ns - done_ns);
        done_ns = due_ns;
    }
}

void mt_loads_add_sample(mt_loads *loads, const mt_thread_sample *sample)
{
    if (sample->state != MT_DOING_PREEMPTED) {
        mt_add(&loads->own_ns[mt_period_at(&loads->finder, sample->time_ns)][MT_LOAD_SAMPLED],
               sample->duration_ns);
        return;
    }
    int64_t ns = sample->duration_ns, start_ns = sample->time_ns - ns;
    mt_loads_add(loads, sample->is_in_call ? MT_LOAD_NOISE_IN_CALLS : MT_LOAD_NOISE, start_ns,
                 sample->time_ns, ns);
    size_t last = mt_period_at(&loads->finder, sample->time_ns + AFTER_NS);
    for (size_t at = mt_period_at(&loads->finder, start_ns - BEFORE_NS); at <= last; at++)
        mt_add(&loads->own_ns[at][MT_LOAD_NEAR_NOISE], ns);
}

/* In a short period, the noise that seems to lie there is as likely to lie in its neighbours. */
static mt_period_load load_of(const int64_t *own_ns, bool is_short, int64_t sample_period_ns,
                              bool counts)
{
    int64_t busy_ns = own_ns[MT_LOAD_COMPUTE] + own_ns[MT_LOAD_FILE];
    int64_t placed_ns = is_short ? 0 : MIN(own_ns[MT_LOAD_NOISE], own_ns[MT_LOAD_COMPUTE]);
    int64_t seen_ns = MIN(own_ns[MT_LOAD_SAMPLED] - sample_period_ns, own_ns[MT_LOAD_COMPUTE]) +
                      own_ns[MT_LOAD_FILE];
    return (mt_period_load){
        .compute_ns = own_ns[MT_LOAD_COMPUTE],
        .work_ns = counts ? busy_ns - own_ns[MT_LOAD_NOISE] : 0,
        .most_compute_ns = own_ns[MT_LOAD_COMPUTE],
        .most_work_ns = busy_ns - placed_ns,
        .sampled_ns = mt_plus(own_ns[MT_LOAD_SAMPLED], own_ns[MT_LOAD_FILE]),
        .sure_work_ns = MAX(MAX(busy_ns - own_ns[MT_LOAD_NEAR_NOISE], seen_ns), 0),
        .noise_ns = is_short ? 0 : mt_plus(own_ns[MT_LOAD_NOISE], own_ns[MT_LOAD_NOISE_IN_CALLS]),
        .near_noise_ns = own_ns[MT_LOAD_NEAR_NOISE]};
}

void mt_loads_end_rank(mt_loads *loads, int32_t rank, int64_t sample_period_ns, bool counts)
{
    const mt_period_finder *periods = &loads->finder;
    for (size_t at = 0; at < periods->count; at++) {
        bool is_short = at + 1 < periods->count && mt_period_ns(&periods->rows[at]) < BEFORE_NS;
        mt_period_load load = load_of(loads->own_ns[at], is_short, sample_period_ns, counts);
        load.slowest_rank = rank;
        mt_period_load_add(&loads->sums[at], &load);
    }
    memset(loads->own_ns, 0, periods->count * sizeof *loads->own_ns);
}
