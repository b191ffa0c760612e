/* The times at which a rank of a window has no timeline. They are left out on all its ranks, which
 * would otherwise be compared over different times. */
#ifndef MT_MODEL_WINDOW_HOLES_H
#define MT_MODEL_WINDOW_HOLES_H

#include "model/job.h"
#include "model/window/ranges.h"
#include "model/window/request.h"

/* Fills an empty list, in job time. A rank with no timeline at all adds none. */
mt_status mt_holes_find(const mt_job *whole, const mt_rank_set *ranks, mt_ranges *holes);

/* Fills an empty list with those, on the rank's clock; with all time, if it has no timeline. */
mt_status mt_holes_of_rank(const mt_job *whole, const mt_job_rank *rank, const mt_ranges *holes,
                           mt_ranges *own);

#endif
