/* The last step, by rank: calls are summed into the picture's bins and the critical path's shares.
 */
#ifndef MT_TIMELINE_SHARES_SHARES_H
#define MT_TIMELINE_SHARES_SHARES_H

#include "timeline/engine/shuffle.h"
#include "timeline/ranks/ranks.h"
#include "timeline/shares/bins.h"

/* On the root only. */
typedef struct {
    mt_bins all;
    mt_bins at_finalize; /* the part that lies after the ranks' ends */
} mt_wait_bins;

/* Reads the spans, the path's segments and the timelines' gaps. Fills in the root's bins,
 * path_ranks and path_sites. The whole team calls it. */
mt_status mt_sum_shares(const mt_team *team, const mt_ranks *ranks, mt_shuffle *spans,
                        mt_shuffle *segments, mt_shuffle *gaps, const mt_wait_bins *waits,
                        mt_timeline *result);

#endif
