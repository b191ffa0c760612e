/* Blame shifting: charges the cores that a rank's threads left idle to what the others did. */
#ifndef MT_TRACE_IDLE_H
#define MT_TRACE_IDLE_H

#include "base/error.h"
#include "trace/rank.h"

/* A selection of the samples, of bounded size. Zero is the empty one; free(samples.rows) ends it.
 */
typedef struct {
    MT_ARRAY(mt_stack_sample_row) samples;
    uint64_t offered;
    unsigned halvings;
} mt_idle_timeline;

/* Roughly in time order, of all threads and states. */
mt_status mt_idle_add(mt_idle_timeline *timeline, const mt_stack_sample_row *sample);

/* Replaces profile->idle. The amounts come from `stacks` and `times`, which may be those of a
 * window; `threads`, `frames` and `modules` are read too. The timeline may be empty or have gaps:
 * it only sharpens the choice of frames. */
mt_status mt_idle_blame(mt_profile *profile, mt_idle_timeline *timeline);

#endif
