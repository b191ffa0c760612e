/* A rank's files within a stretch of time. */
#ifndef MT_MODEL_WINDOW_CLIP_FILES_H
#define MT_MODEL_WINDOW_CLIP_FILES_H

#include "model/window/part.h"

/* Sets part->lacks_files if the trace does not tell when they were used. */
mt_status mt_clip_files(mt_window_part *part);

#endif
