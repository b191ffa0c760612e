/* Fits each node's clock so that no effect comes before its cause. */
#ifndef MT_TIMELINE_CLOCKS_FIT_H
#define MT_TIMELINE_CLOCKS_FIT_H

#include "timeline/clocks/constraints.h"
#include "timeline/ranks/ranks.h"

/* Fills in a clock for each node, and the totals' uncertainty and violation. */
mt_status mt_fit_clocks(const mt_ranks *ranks, const mt_constraints *constraints,
                        mt_node_clock *clocks, mt_timeline_totals *totals);

#endif
