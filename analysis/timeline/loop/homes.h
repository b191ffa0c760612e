/* Finds the function that a loop is in, from one rank's stacks. */
#ifndef MT_TIMELINE_LOOP_HOMES_H
#define MT_TIMELINE_LOOP_HOMES_H

#include "timeline/contrast/frame_order.h"
#include "timeline/engine/shuffle.h"
#include "timeline/ranks/ranks.h"
#include "timeline/ranks/sample.h"

typedef struct {
    const mt_frame_order *order;
    MT_ARRAY(mt_thread_sample) samples; /* outside MPI, on the node's clock; the first of many */
    int32_t *site_frames;               /* by the rank's site: the job's frame of its main path */
    size_t site_count;
    double *frames_ns;
} mt_loop_stacks;

/* Takes zeroed stacks. Close them also on failure. */
mt_status mt_loop_stacks_open(mt_loop_stacks *stacks, const mt_ranks *ranks, int32_t rank,
                              const mt_frame_order *order, mt_shuffle *samples);
void mt_loop_stacks_close(mt_loop_stacks *stacks);

/* Counts the sample for the next question. */
static inline void mt_loop_stacks_count(mt_loop_stacks *stacks, const mt_thread_sample *sample)
{
    if (sample->frame != MT_NO_FRAME)
        stacks->frames_ns[sample->frame] += (double)sample->duration_ns;
}

/* The busiest frame of the innermost function that holds the site and nearly all samples
 * that were counted, or MT_NO_FRAME. */
mt_status mt_loop_stacks_find_home(mt_loop_stacks *stacks, int32_t site, int32_t *home);

/* Whether the frame is known not to lie in the home's function. One of a cut stack is not. */
bool mt_is_outside_home(const mt_timeline_input *input, int32_t home, int32_t frame);

#endif
