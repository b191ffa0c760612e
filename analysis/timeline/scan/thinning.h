/* The step that finds what all ranks of a thinned run have kept. */
#ifndef MT_TIMELINE_SCAN_THINNING_H
#define MT_TIMELINE_SCAN_THINNING_H

#include "timeline/engine/shuffle.h"
#include "timeline/ranks/ranks.h"

/* Needs the clocks. Delivers the ranks' gaps to the root, gives every process ranks->kept, and the
 * root's totals left_out_ns. The whole team calls it. */
mt_status mt_find_kept_parts(const mt_team *team, mt_ranks *ranks, mt_shuffle *gaps,
                             mt_timeline_totals *totals);

#endif
