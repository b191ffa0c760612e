/* The step that puts all nodes on one clock. */
#ifndef MT_TIMELINE_CLOCKS_CLOCKS_H
#define MT_TIMELINE_CLOCKS_CLOCKS_H

#include "timeline/clocks/constraints.h"
#include "timeline/engine/shuffle.h"
#include "timeline/ranks/ranks.h"

/* Uses up the collectives' intervals and the constraints (one set for each thread). Fills in the
 * result's clocks, their totals and the run time on every process, and points the ranks at them. */
mt_status mt_align_clocks(const mt_team *team, mt_ranks *ranks, mt_shuffle *intervals,
                          mt_constraints *constraints, mt_timeline *result);

/* How far the fitted clocks may put an effect before its cause. */
int64_t mt_clock_slack_ns(const mt_timeline *result);

#endif
