/* Takes all ranks' calls in time order, finds what each waited for, and replays it. */
#ifndef MT_TIMELINE_WAITS_SWEEP_H
#define MT_TIMELINE_WAITS_SWEEP_H

#include "base/heap.h"
#include "timeline/engine/shuffle.h"
#include "timeline/replay/replay.h"
#include "timeline/waits/collectives.h"
#include "timeline/waits/locks.h"
#include "timeline/waits/outcome.h"

typedef struct {
    const mt_ranks *ranks;
    mt_shuffle *dependencies;
    int64_t slack_ns; /* how far the clocks may put an effect before its cause */
    struct mt_swept_rank *swept;
    mt_heap turns;
    mt_collectives collectives;
    mt_locks locks;
    mt_ideal ideal;
    mt_replay *replay;
    mt_outcome *out;
} mt_sweep;

/* Takes a zeroed sweep. Close it also on failure, or if it was never opened. */
mt_status mt_sweep_open(mt_sweep *sweep, const mt_ranks *ranks, mt_shuffle *dependencies,
                        int64_t slack_ns, mt_replay *replay);

/* Gives the next outcomes in the order of their ends, and none once it is through. `capacity` is at
 * least 2. */
mt_status mt_sweep_on(mt_sweep *sweep, mt_outcome *outcomes, size_t capacity, size_t *count);

/* Once it is through: the end of the run on an ideal network. */
mt_ideal_time mt_sweep_ideal_end(const mt_sweep *sweep);
void mt_sweep_close(mt_sweep *sweep);

#endif
