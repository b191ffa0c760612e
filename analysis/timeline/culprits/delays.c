#include "timeline/culprits/delays.h"

#include <math.h>

#include "base/rows.h"
#include "timeline/engine/ring.h"

/* How many of a rank's samples are kept: a share of the job's, within limits. */
enum { JOB_SAMPLES = 1 << 20, FEWEST_SAMPLES = 128, MOST_SAMPLES = 1 << 14 };

/* Beyond these, new delays are not told apart by stretch, and samples go to the pools alone. */
enum { MOST_DELAYS = 1 << 18, MOST_SUMS = 1 << 19 };

typedef struct mt_delaying_rank {
    mt_recent_samples samples;
    int64_t last_late_ns; /* when it last came late */
    double preempted_share;
    double unclaimed_ns; /* of the waiting that its preemption in MPI can have caused */
} delaying_rank;

mt_status mt_delays_open(mt_delays *all, const mt_ranks *ranks, const mt_periods *periods,
                         mt_shuffle *samples)
{
    all->ranks = ranks;
    all->periods = mt_period_finder_open(periods);
    all->most_samples = mt_ring_share(JOB_SAMPLES, ranks->count, FEWEST_SAMPLES, MOST_SAMPLES);
    if (!(all->by_rank = calloc((size_t)ranks->count, sizeof *all->by_rank)))
        return mt_fail_memory();
    for (int32_t rank = 0; rank < ranks->count; rank++) {
        delaying_rank *own = &all->by_rank[rank];
        mt_recent_open(&own->samples, samples, rank);
        own->preempted_share = mt_rank_preempted_share(&ranks->facts[rank]);
        own->unclaimed_ns = (double)ranks->facts[rank].mpi_preempted_ns * (ranks->count - 1);
    }
    return MT_OK;
}

void mt_delays_close(mt_delays *all)
{
    for (int32_t rank = 0; all->by_rank && rank < all->ranks->count; rank++)
        mt_recent_close(&all->by_rank[rank].samples);
    free(all->by_rank);
    mt_hash_free(&all->numbers);
    free(all->delays.rows);
    mt_contrasts_free(&all->work);
    mt_contrasts_free(&all->preemption);
    mt_contrasts_free(&all->calls);
    mt_hash_free(&all->charges);
}

static mt_status number_delay(mt_delays *all, mt_delay_key key, int32_t pool, int32_t *delay)
{
    mt_numbered_delay *known = mt_hash_at(&all->numbers, key);
    if (!known)
        return mt_fail_memory();
    if (!known->number) {
        MT_TRY(MT_APPEND(&all->delays, key, .pool = pool));
        known->number = (int32_t)all->delays.count;
    }
    *delay = known->number - 1;
    return MT_OK;
}

static mt_status find_delay(mt_delays *all, const mt_lateness *late, int32_t *delay)
{
    int32_t rank = late->late_rank, pool;
    mt_delay_key key = {rank, mt_rank_job_site(all->ranks, rank, late->site_before),
                        mt_rank_job_site(all->ranks, rank, late->site_after),
                        mt_phase_at(&all->periods, late->until_ns - late->wait_ns / 2)};
    const mt_numbered_delay *known = mt_hash_find(&all->numbers, key);
    if (known) {
        *delay = known->number - 1;
        return MT_OK;
    }
    if (all->delays.count >= MOST_DELAYS)
        key.site_before = key.site_after = -1;
    mt_delay_key pool_key = key;
    pool_key.rank = -1 - MAX(all->ranks->given[rank].group, 0);
    MT_TRY(number_delay(all, pool_key, -1, &pool));
    return number_delay(all, key, pool, delay);
}

static mt_status add_sample(mt_delays *all, int32_t delay, int side, const mt_thread_sample *sample,
                            double ns, double variance)
{
    mt_contrast_key key = {delay, sample->frame, sample->state};
    mt_contrasts *sums = sample->state == MT_DOING_PREEMPTED ? &all->preemption : &all->work;
    if (sums->sums.count >= MOST_SUMS && !mt_hash_find(&sums->sums, key)) {
        if (sums == &all->preemption)
            key.frame = MT_NO_FRAME;
        else
            key.contrast = all->delays.rows[delay].pool;
    }
    return mt_contrasts_add(sums, key, side, ns, variance);
}

/* Many ranks may wait for one. Its samples then count many times, and their noise with them.
 * Samples come evenly, so their number in one interval is off by less than one, however long that
 * is. */
static mt_status weigh_samples(mt_delays *all, int32_t delay, int side, const mt_lateness *late,
                               double weight)
{
    int32_t rank = side == MT_SIDE_MORE ? late->late_rank : late->waiting_rank;
    mt_recent_samples *recent = &all->by_rank[rank].samples;
    if (recent->next_ns <= late->until_ns)
        MT_TRY(mt_recent_reach(recent, late->until_ns, all->most_samples));
    double running_ns = 0, most_variance = 0, count = 0;
    for (size_t i = recent->kept.count; recent->last_ns > late->since_ns && i-- > 0;) {
        mt_recent_sample *kept = &recent->kept.rows[i];
        const mt_thread_sample *sample = &kept->sample;
        if (sample->time_ns <= late->since_ns)
            break;
        if (sample->time_ns > late->until_ns)
            continue;
        double ns = weight * (double)sample->duration_ns,
               uses = side == MT_SIDE_MORE ? kept->uses : 0;
        double variance = weight * (weight + 2 * uses) * mt_sample_variance(sample);
        MT_TRY(add_sample(all, delay, side, sample, ns, variance));
        kept->uses += side == MT_SIDE_MORE ? weight : 0;
        if (sample->state != MT_DOING_PREEMPTED) {
            running_ns += ns;
            most_variance = MAX(most_variance, variance / sample->looks);
            count++;
        }
    }
    all->delays.rows[delay].running_ns[side] += running_ns;
    all->delays.rows[delay].variance += count > 1 ? most_variance / 4 : most_variance;
    return MT_OK;
}

/* A trace says how long a rank was preempted in MPI, but not in which calls. It is taken to be in
 * those that lasted longer than their data can explain. */
static mt_status add_calls(mt_delays *all, int32_t delay, const mt_lateness *late, double wait_ns)
{
    mt_delay *sums = &all->delays.rows[delay];
    delaying_rank *own = &all->by_rank[late->late_rank];
    double preempted_ns = fmin(wait_ns - (double)late->plausible_ns, own->unclaimed_ns);
    preempted_ns = fmax(preempted_ns, wait_ns * own->preempted_share);
    own->unclaimed_ns -= preempted_ns;
    sums->mpi_preempted_ns += late->weight * preempted_ns;
    wait_ns = late->weight * (wait_ns - preempted_ns);
    if (late->call_frame == MT_NO_FRAME) {
        sums->mpi_ns += wait_ns;
        return MT_OK;
    }
    return mt_contrasts_add(&all->calls, (mt_contrast_key){delay, late->call_frame, MT_DOING_MPI},
                            MT_SIDE_MORE, wait_ns, 0);
}

mt_status mt_delays_add(mt_delays *all, const mt_lateness *late, int32_t *delay)
{
    MT_TRY(find_delay(all, late, delay));
    int64_t excess_ns = late->compute_ns[MT_SIDE_MORE] - late->compute_ns[MT_SIDE_LESS];
    int64_t work_ns = MAX(MIN(excess_ns, late->wait_ns), 0);
    if (work_ns < late->wait_ns)
        MT_TRY(add_calls(all, *delay, late, (double)(late->wait_ns - work_ns)));
    if (work_ns == 0)
        return MT_OK;
    double weight = late->weight * (double)work_ns / (double)excess_ns;
    delaying_rank *own = &all->by_rank[late->late_rank];
    if (own->last_late_ns != late->until_ns)
        all->delays.rows[*delay].distinct_ns += (double)late->compute_ns[MT_SIDE_MORE];
    own->last_late_ns = late->until_ns;
    for (int side = 0; side < MT_SIDE_COUNT; side++) {
        all->delays.rows[*delay].covered_ns[side] += weight * (double)late->compute_ns[side];
        MT_TRY(weigh_samples(all, *delay, side, late, weight));
    }
    return MT_OK;
}
