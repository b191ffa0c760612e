/* Names the code that ran in the set-up, that made outliers long, and that made late steps slow. */
#ifndef MT_TIMELINE_LOOP_EXCESS_H
#define MT_TIMELINE_LOOP_EXCESS_H

#include "timeline/contrast/frame_order.h"
#include "timeline/engine/shuffle.h"
#include "timeline/loop/periods.h"
#include "timeline/ranks/ranks.h"

/* On the root, with the surveyed samples and the result's loop. Fills in its excess. */
mt_status mt_list_excess(const mt_ranks *ranks, const mt_periods *periods,
                         const mt_frame_order *order, mt_shuffle *samples, mt_timeline *result);

#endif
