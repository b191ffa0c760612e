/* Sets a window's tables, once they are merged, back into the whole run. */
#ifndef MT_MODEL_WINDOW_FINISH_H
#define MT_MODEL_WINDOW_FINISH_H

#include "model/job.h"
#include "model/window/request.h"

/* Drops the ranks that are not asked for and what does not hold for the rest, gives the times as
 * job time, and notes what is absent. */
mt_status mt_window_finish(const mt_job *whole, const mt_rank_set *ranks, mt_job *job);

#endif
