/* A rank's regions: when it was in one, and their totals within a window. */
#ifndef MT_MODEL_WINDOW_CLIP_REGIONS_H
#define MT_MODEL_WINDOW_CLIP_REGIONS_H

#include "model/window/part.h"

/* Appends the part's span to its ranges, as far as any thread was in a region of that name. */
mt_status mt_region_find_ranges(mt_window_part *part, const char *name);

/* Zero is the empty one; close it also after a failure. */
typedef struct {
    MT_ARRAY(struct mt_thread_calls) threads; /* none if the rank has no regions */
} mt_region_clip;

mt_status mt_region_clip_open(mt_region_clip *clip, const mt_window_part *part);

/* Each thread's calls in their order, with their time within the window. */
mt_status mt_region_clip_take(mt_region_clip *clip, int32_t thread, mt_time_range call,
                              int64_t clipped_ns);

/* Replaces the totals of the profile's regions. */
mt_status mt_region_clip_finish(mt_region_clip *clip, mt_window_part *part);
void mt_region_clip_close(mt_region_clip *clip);

#endif
