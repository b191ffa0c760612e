/* Gathers, in the pass, what ranks that came late had done and those that waited had not. */
#ifndef MT_TIMELINE_CULPRITS_DELAYS_H
#define MT_TIMELINE_CULPRITS_DELAYS_H

#include <sys/param.h>

#include "timeline/contrast/contrast.h"
#include "timeline/culprits/recent.h"
#include "timeline/loop/periods.h"
#include "timeline/ranks/ranks.h"

/* The part of one wait that began with the awaited rank itself. */
typedef struct {
    int32_t waiting_rank, late_rank;
    int32_t site_before, site_after; /* the late rank's own, around its longest stretch */
    int64_t wait_ns;
    int64_t since_ns, until_ns;        /* from when the two last met until the late one came */
    int64_t compute_ns[MT_SIDE_COUNT]; /* in that time: the late rank's, and the other's */
    /* Of the late rank's calls in that time: the path of the longest, and what their data can
     * explain. */
    int32_t call_frame;
    int64_t plausible_ns;
    double weight; /* how many such it stands for */
} mt_lateness;

typedef struct {
    int32_t rank;                    /* of a pool: -1 - its group */
    int32_t site_before, site_after; /* the job's */
    int32_t phase;
} mt_delay_key;

/* The latenesses of one rank, stretch and phase. One alone holds too few samples to tell anything.
 * If all of these do too, their pool stands in: the same stretch and phase on the whole group. */
typedef struct {
    mt_delay_key key;
    int32_t pool;                     /* -1 for a pool itself */
    double covered_ns[MT_SIDE_COUNT]; /* the compute times; they differ by the waits for work */
    double distinct_ns;               /* the first, with what several waited for counted once */
    /* What the samples add up to, and how far that may be from the truth: */
    double running_ns[MT_SIDE_COUNT], variance; /* without preemption */
    double mpi_ns, mpi_preempted_ns; /* the waits for its calls, but for those in `calls` */
} mt_delay;

/* The waits that go back to a delay, directly or along a chain. */
typedef struct {
    struct {
        int32_t delay; /* -1 if it is not known */
        int32_t rank;
        int16_t kind, across_groups;
    } key;
    int64_t wait_ns;
} mt_charge;

typedef struct {
    mt_delay_key key;
    int32_t number; /* from 1 */
} mt_numbered_delay;

typedef struct {
    const mt_ranks *ranks;
    mt_period_finder periods;
    struct mt_delaying_rank *by_rank;
    size_t most_samples;
    MT_HASH_MAP(mt_numbered_delay) numbers;
    MT_ARRAY(mt_delay) delays;
    mt_contrasts work, preemption, calls; /* by delay */
    MT_HASH_MAP(mt_charge) charges;
} mt_delays;

/* Takes zeroed delays. Close them also on failure, or if they were never opened. */
mt_status mt_delays_open(mt_delays *all, const mt_ranks *ranks, const mt_periods *periods,
                         mt_shuffle *samples);
void mt_delays_close(mt_delays *all);

/* Sets *delay to the row that it was added to. Latenesses come roughly in time order. */
mt_status mt_delays_add(mt_delays *all, const mt_lateness *late, int32_t *delay);

/* `origin_rank` and `delay` may be -1. */
static inline mt_status mt_delays_charge(mt_delays *all, int32_t delay, int32_t origin_rank,
                                         int32_t waiting_rank, mt_wait_kind kind, int64_t wait_ns)
{
    const mt_timeline_rank *given = all->ranks->given;
    bool is_across = origin_rank >= 0 && given[origin_rank].group != given[waiting_rank].group;
    mt_charge *charge = mt_hash_at(&all->charges, {delay, origin_rank, (int16_t)kind, is_across});
    if (!charge)
        return mt_fail_memory();
    charge->wait_ns = MIN(charge->wait_ns + wait_ns, 4 * MT_MAX_NODE_NS);
    return MT_OK;
}

#endif
