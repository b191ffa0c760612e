/* The steps of a run whose timeline is thinned, or of which a window shows a part. */
#ifndef MT_TIMELINE_LOOP_LEFT_OUT_H
#define MT_TIMELINE_LOOP_LEFT_OUT_H

#include "timeline/loop/levels.h"
#include "timeline/loop/periods.h"
#include "timeline/ranks/ranks.h"

/* The totals in the rank's file say how many steps its gaps hold. Shares them out by time. */
void mt_count_left_out_steps(const char *path, const mt_level *level, mt_periods *periods);

/* Leaves out the steps that some rank's timeline lacks, and gives the others their weights. */
void mt_weigh_periods(const mt_kept *kept, mt_periods *periods);

/* Appends the whole run's steps that lie in the input's window, in its time. */
mt_status mt_take_steps_of_window(const mt_ranks *ranks, mt_periods *periods);

#endif
