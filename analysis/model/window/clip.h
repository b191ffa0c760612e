/* Makes a rank's profile that of a window. */
#ifndef MT_MODEL_WINDOW_CLIP_H
#define MT_MODEL_WINDOW_CLIP_H

#include "model/window/part.h"

/* Sets the part's ranges from its span, and *missing_ns to how much of them is in `holes` and is
 * left out. `region` may be NULL. */
mt_status mt_clip_find_ranges(mt_window_part *part, const char *region, const mt_ranges *holes,
                              int64_t *missing_ns);

/* Its wall time becomes the length of the ranges. What cannot be cut is dropped. */
mt_status mt_clip_profile(mt_window_part *part);

/* For a rank that is not asked for: it keeps only what names its calls, and its node's counters if
 * they are wanted. */
void mt_clip_away(mt_profile *profile, bool keeps_node);

#endif
