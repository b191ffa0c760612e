/* Finds the main loop in the calls of one rank: the busiest of the largest group. */
#ifndef MT_TIMELINE_LOOP_LOOP_H
#define MT_TIMELINE_LOOP_LOOP_H

#include "timeline/contrast/frame_order.h"
#include "timeline/engine/shuffle.h"
#include "timeline/loop/periods.h"
#include "timeline/ranks/ranks.h"

/* Reads that rank's spans and samples. Gives every process the periods, without their loads, and
 * the loop's site and frame. The whole team calls it. */
mt_status mt_find_loop(const mt_team *team, const mt_ranks *ranks, const mt_frame_order *order,
                       mt_shuffle *spans, mt_shuffle *samples, mt_periods *periods, mt_loop *loop);

#endif
