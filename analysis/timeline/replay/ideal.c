#include "timeline/replay/ideal.h"

#include "base/bisect.h"

/* How much of a rank's past is kept: a share of the job's, within limits. */
enum { JOB_LAGS = 1 << 22, FEWEST_LAGS = 256, MOST_LAGS = 1 << 18 };

mt_status mt_ideal_open(mt_ideal *ideal, const mt_ranks *ranks)
{
    ideal->ranks = ranks;
    ideal->most_lags = mt_ring_share(JOB_LAGS, ranks->count, FEWEST_LAGS, MOST_LAGS);
    if (!(ideal->lags = calloc((size_t)ranks->count, sizeof *ideal->lags)))
        return mt_fail_memory();
    for (int32_t rank = 0; rank < ranks->count; rank++) {
        mt_lags *lags = &ideal->lags[rank];
        if (!mt_ring_push(lags, ideal->most_lags))
            return mt_fail_memory();
        *mt_ring_back(lags, 0) = (mt_lag){MT_NO_MOMENT, mt_rank_start_ns(ranks, rank)};
    }
    return MT_OK;
}

void mt_ideal_close(mt_ideal *ideal)
{
    for (int32_t rank = 0; ideal->lags && rank < ideal->ranks->count; rank++)
        free(ideal->lags[rank].rows);
    free(ideal->lags);
}

const mt_lag *mt_ideal_earlier_lag(const mt_lags *lags, int64_t moment)
{
    size_t low = 0, high = 0, oldest = mt_ring_kept(lags) - 1;
    while (high < oldest && mt_ring_back(lags, high)->since > moment) {
        low = high + 1;
        high = MIN(2 * low, oldest);
    }
    high = MT_BISECT(i, low, high, mt_ring_back(lags, i)->since > moment);
    return mt_ring_back(lags, high);
}

int64_t mt_ideal_end_ns(const mt_ideal *ideal)
{
    int64_t end_ns = 0;
    for (int32_t rank = 0; rank < ideal->ranks->count; rank++)
        end_ns = MAX(end_ns, mt_ideal_next_start_ns(&ideal->lags[rank],
                                                    ideal->ranks->facts[rank].compute_ns));
    return end_ns;
}
