/* Sums a rank's stacks and its threads' states anew, for its ranges alone. */
#ifndef MT_MODEL_WINDOW_CLIP_SAMPLES_H
#define MT_MODEL_WINDOW_CLIP_SAMPLES_H

#include "model/window/part.h"

/* Replaces the profile's stacks, times, idle time and paused time. Its info must still have the
 * whole run's times. `thread_mpi_ns` has each thread's time in the window's calls. */
mt_status mt_clip_samples(mt_window_part *part, const int64_t *thread_mpi_ns);

#endif
