/* Judges the steps' lengths: which are outliers, and whether they grow. Both go by the time that a
 * step would have taken with every rank on a core of its own. */
#ifndef MT_TIMELINE_LOOP_PACE_H
#define MT_TIMELINE_LOOP_PACE_H

#include "timeline/loop/periods.h"
#include "timeline/ranks/ranks.h"

/* Needs the periods' loads. Marks the outliers among them, and fills in the result's iterations and
 * the rest of its loop. */
mt_status mt_judge_pace(const mt_ranks *ranks, mt_periods *periods, mt_timeline *result);

#endif
