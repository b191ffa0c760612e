/* Cuts a stretch of time out of a rank's trace, as a trace of its own for the timeline. The calls
 * at its edges stay whole, for the timeline clamps them. Earlier messages become paused operations,
 * which hold their places in their channels. */
#ifndef MT_MODEL_WINDOW_CUT_H
#define MT_MODEL_WINDOW_CUT_H

#include "model/window/part.h"

/* When the calls that are in progress at that time have all returned. */
mt_status mt_cut_horizon(mt_file *file, const mt_profile *profile, int64_t time_ns,
                         int64_t *horizon_ns);

/* The cut has the calls up to the latest horizon of all ranks, since any of those may end a wait
 * that began in the span. Sets the part's rows. */
mt_status mt_cut_write(mt_window_part *part, int64_t horizon_ns, const char *path);

#endif
