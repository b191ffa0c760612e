/* Counts a rank's calls, messages and regions anew, for its ranges alone. A call counts where it
 * begins, and so do its bytes; its time is clipped. */
#ifndef MT_MODEL_WINDOW_CLIP_CALLS_H
#define MT_MODEL_WINDOW_CLIP_CALLS_H

#include "model/window/part.h"

/* Replaces the profile's totals of sites, paths, peers, sizes and regions, its pending calls and
 * its time in MPI. `thread_mpi_ns` gets that time for each thread. */
mt_status mt_clip_calls(mt_window_part *part, int64_t *thread_mpi_ns);

#endif
