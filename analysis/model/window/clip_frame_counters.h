/* The events of each stack within a window. */
#ifndef MT_MODEL_WINDOW_CLIP_FRAME_COUNTERS_H
#define MT_MODEL_WINDOW_CLIP_FRAME_COUNTERS_H

#include "model/window/part.h"

/* A sample's counts belong to the moment at which it was taken. */
mt_status mt_clip_frame_counters(mt_window_part *part);

#endif
