/* Bounds the clocks by a sample of the collectives: no member leaves before those whose data it
 * needs have entered. */
#ifndef MT_TIMELINE_CLOCKS_COLLECTIVES_H
#define MT_TIMELINE_CLOCKS_COLLECTIVES_H

#include "timeline/clocks/constraints.h"
#include "timeline/engine/shuffle.h"

enum { MT_INTERVAL_BUCKETS = 64 };

/* A member's time in a collective, addressed to a bucket that all members agree on. */
typedef struct {
    int64_t instance;
    int64_t enter_ns, leave_ns;
    int64_t blocked_ns; /* in the call that completed it */
    int32_t node;
    uint16_t gives, takes; /* others need its data; it needs theirs */
} mt_collective_interval;

/* All members choose the same ones: all at first, then ever fewer. */
bool mt_collective_is_sampled(int64_t sequence, int32_t members);

mt_status mt_constrain_by_collectives(mt_constraints *constraints, mt_shuffle *intervals,
                                      int32_t bucket);

#endif
