#include "timeline/replay/replay.h"

/* How much of a rank's past is kept: a share of the job's, within limits. */
enum { JOB_LAGS = 1 << 22, FEWEST_LAGS = 256, MOST_LAGS = 1 << 18 };

mt_status mt_replay_open(mt_replay *replay, const mt_ranks *ranks)
{
    replay->ranks = ranks;
    replay->most_lags = mt_ring_share(JOB_LAGS, ranks->count, FEWEST_LAGS, MOST_LAGS);
    if (!(replay->lags = calloc((size_t)ranks->count, sizeof *replay->lags)))
        return mt_fail_memory();
    for (int32_t rank = 0; rank < ranks->count; rank++) {
        mt_lags *lags = &replay->lags[rank];
        if (!mt_ring_push(lags, replay->most_lags))
            return mt_fail_memory();
        *mt_ring_back(lags, 0) = (mt_lag){MT_NO_MOMENT, mt_rank_start_ns(ranks, rank)};
    }
    return MT_OK;
}

void mt_replay_close(mt_replay *replay)
{
    for (int32_t rank = 0; replay->lags && rank < replay->ranks->count; rank++)
        free(replay->lags[rank].rows);
    free(replay->lags);
}

const mt_lag *mt_replay_earlier_lag(const mt_lags *lags, int64_t moment)
{
    size_t low = 0, high = 0, oldest = mt_ring_kept(lags) - 1;
    while (high < oldest && mt_ring_back(lags, high)->since > moment) {
        low = high + 1;
        high = MIN(2 * low, oldest);
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (mt_ring_back(lags, middle)->since > moment)
            low = middle + 1;
        else
            high = middle;
    }
    return mt_ring_back(lags, high);
}

int64_t mt_replay_end_ns(const mt_replay *replay)
{
    int64_t end_ns = 0;
    for (int32_t rank = 0; rank < replay->ranks->count; rank++)
        end_ns = MAX(end_ns, mt_replay_next_start_ns(&replay->lags[rank],
                                                     replay->ranks->facts[rank].compute_ns));
    return end_ns;
}
