/* Follows each wait back to its origins, on the root. A rank that came late had perhaps been held
 * up itself. As far as it had waited longer than the waiting rank since the two last met, the wait
 * passes on to the origins of its waits. */
#ifndef MT_TIMELINE_BLAME_BLAME_H
#define MT_TIMELINE_BLAME_BLAME_H

#include "timeline/blame/sums.h"
#include "timeline/culprits/delays.h"
#include "timeline/engine/shuffle.h"
#include "timeline/shares/bins.h"
#include "timeline/waits/outcome.h"

/* Where a rank waited: its own site, and the job's frame of the call's path. */
typedef struct {
    int32_t site, frame;
} mt_waiting_place;

typedef struct {
    mt_waiting_place key; /* with the job's site */
    int64_t wait_ns;
} mt_path_wait;

typedef struct {
    const mt_ranks *ranks;
    struct mt_blamed_rank *blamed;
    size_t most_parts;
    mt_wait_sums by_rank, by_site;
    MT_HASH_MAP(mt_path_wait) by_path;
    mt_delays *delays;
    int64_t wait_ns; /* of all ranks */
    mt_bins *bins;
} mt_blame;

/* Takes a zeroed blame. Close it also on failure, or if it was never opened. Waits are added to
 * `bins` and `delays` as they are counted. */
mt_status mt_blame_open(mt_blame *blame, const mt_ranks *ranks, mt_shuffle *spans, mt_bins *bins,
                        mt_delays *delays);

/* Outcomes come in the order of their ends. */
mt_status mt_blame_take(mt_blame *blame, const mt_outcome *outcomes, size_t count);

/* After all those: a wait at that place. */
mt_status mt_blame_count(mt_blame *blame, const mt_outcome *outcome, mt_waiting_place place);

/* The same, but charged as a whole to the cause's stretch before cause_start, or to nobody if there
 * is no cause. */
mt_status mt_blame_charge(mt_blame *blame, const mt_outcome *outcome, int32_t site,
                          int32_t awaited_rank);

/* Fills in the result's waits, origins, waits by path and total waiting. */
mt_status mt_blame_list(const mt_blame *blame, mt_timeline *result);
void mt_blame_close(mt_blame *blame);

#endif
