/* The run on an ideal network: ranks keep their compute stretches, and a call takes no time but for
 * the calls that it needs. So a call starts at its rank's compute time so far, plus a lag that
 * grows whenever the rank has to wait. Calls are replayed in the order of their real ends. */
#ifndef MT_TIMELINE_REPLAY_IDEAL_H
#define MT_TIMELINE_REPLAY_IDEAL_H

#include "timeline/engine/ring.h"
#include "timeline/ranks/ranks.h"

typedef struct {
    int64_t ns;
    bool is_guess; /* the lag of that time has been forgotten */
} mt_ideal_time;

typedef struct {
    int64_t since; /* a moment */
    int64_t lag_ns;
} mt_lag;

typedef MT_RING(mt_lag) mt_lags;

typedef struct {
    const mt_ranks *ranks;
    mt_lags *lags; /* by rank */
    size_t most_lags;
    bool is_estimated;
} mt_ideal;

/* Takes a zeroed one. Close it also on failure, or if it was never opened. */
mt_status mt_ideal_open(mt_ideal *ideal, const mt_ranks *ranks);
void mt_ideal_close(mt_ideal *ideal);

/* When a call starts that comes after all of the rank's that have been replayed. */
static inline int64_t mt_ideal_next_start_ns(const mt_lags *lags, int64_t compute_ns)
{
    return compute_ns + mt_ring_back(lags, 0)->lag_ns;
}

/* The lag that held at the moment, or the oldest that is remembered, which is no smaller. */
const mt_lag *mt_ideal_earlier_lag(const mt_lags *lags, int64_t moment);

/* When a call starts that really started at that moment. */
static inline mt_ideal_time mt_ideal_start(const mt_lags *lags, int64_t moment, int64_t compute_ns)
{
    const mt_lag *lag = mt_ring_back(lags, 0);
    if (lag->since > moment)
        lag = mt_ideal_earlier_lag(lags, moment);
    return (mt_ideal_time){compute_ns + lag->lag_ns, lag->since > moment};
}

/* Replays a call that really ended at `end`, and that cannot end before `needed`. */
static inline mt_status mt_ideal_call(mt_ideal *ideal, mt_lags *lags, int64_t end,
                                      int64_t compute_ns, mt_ideal_time needed)
{
    if (needed.ns <= mt_ideal_next_start_ns(lags, compute_ns))
        return MT_OK;
    ideal->is_estimated |= needed.is_guess;
    if (!mt_ring_push(lags, ideal->most_lags))
        return mt_fail_memory();
    *mt_ring_back(lags, 0) = (mt_lag){end, needed.ns - compute_ns};
    mt_ring_prefetch(lags);
    return MT_OK;
}

/* Once all calls are replayed: when the last rank ends, or enters a call that never returns. */
int64_t mt_ideal_end_ns(const mt_ideal *ideal);

#endif
