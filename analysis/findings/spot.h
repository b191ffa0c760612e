/* Where in the user's code a set of weighted stacks lies. */
#ifndef MT_FINDINGS_SPOT_H
#define MT_FINDINGS_SPOT_H

#include "findings/context.h"

typedef struct {
    int32_t frame;
    double ns;
} mt_weighted_frame;
typedef MT_ARRAY(mt_weighted_frame) mt_weighted_frames;

typedef struct {
    int32_t frame;     /* of the innermost function that holds most of it, or MT_NO_FRAME */
    const char *name;  /* of that function; "" */
    const char *place; /* with its line, its callers, and any second function; "" */
} mt_spot;

/* With `wants_entry`, the time is spent by the frames themselves, through layers of small functions
 * such as a stream's, and the spot is where those are entered. */
mt_spot mt_spot_of(mt_finding_context *context, const mt_weighted_frames *frames, bool wants_entry);

/* "MPI_Allreduce in mp_sum (mp.f90:10), for cegterg (cegterg.f90:200)"; "" for MT_ABSENT. */
const char *mt_spot_of_site(mt_finding_context *context, int32_t site);

#endif
