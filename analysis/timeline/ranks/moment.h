/* A moment is a rank's nanosecond on its node's clock, with low bits that keep the starts and ends
 * of one nanosecond in order. */
#ifndef MT_TIMELINE_RANKS_MOMENT_H
#define MT_TIMELINE_RANKS_MOMENT_H

#include <stdbool.h>
#include <stdint.h>

enum { MT_MOMENT_BITS = 4 };
#define MT_NO_MOMENT INT64_MIN
#define MT_MAX_NODE_NS (INT64_C(1) << 57) /* four and a half years since the node started */

static inline bool mt_is_node_time(int64_t ns)
{
    return ns >= 0 && ns < MT_MAX_NODE_NS;
}

/* The first of that nanosecond. */
static inline int64_t mt_moment_at(int64_t ns)
{
    return ns << MT_MOMENT_BITS;
}

static inline int64_t mt_moment_ns(int64_t moment)
{
    return moment >> MT_MOMENT_BITS;
}

#endif
