/* Divides a window's time in each site among its call paths. A long call has its own path. The
 * short ones share their time as those of the whole run do. */
#ifndef MT_MODEL_WINDOW_CLIP_PATHS_H
#define MT_MODEL_WINDOW_CLIP_PATHS_H

#include "model/window/part.h"

/* Zero is the empty one; close it also after a failure. */
typedef struct {
    MT_ARRAY(mt_call_path_row) calls; /* by start and thread */
    size_t next;
    MT_ARRAY(mt_site_path_row) found;
} mt_path_clip;

mt_status mt_path_clip_open(mt_path_clip *clip, const mt_window_part *part);

/* In the order of their starts. */
mt_status mt_path_clip_take(mt_path_clip *clip, const mt_call_row *call, int64_t clipped_ns);

/* Replaces the profile's paths, once its sites have the window's durations. */
mt_status mt_path_clip_finish(mt_path_clip *clip, mt_profile *profile);
void mt_path_clip_close(mt_path_clip *clip);

#endif
