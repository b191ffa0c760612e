/* Brings what the replays found to the root, and makes rows of it. */
#ifndef MT_TIMELINE_REPLAY_RESULTS_H
#define MT_TIMELINE_REPLAY_RESULTS_H

#include "timeline/replay/ideal.h"
#include "timeline/replay/replay.h"

/* Finishes the replay. The caller frees the bytes, also on failure. */
mt_status mt_replay_write_results(mt_replay *replay, mt_ideal_time ideal_end, mt_bytes *bytes);

/* Needs the result's waits by path. Fills in its transfers, gains, and ideal and predicted times.
 */
mt_status mt_replay_read_results(mt_bytes bytes, const mt_ranks *ranks, mt_timeline *result);

#endif
