/* Sets of moments, as rising ranges that do not touch. A range's end is not in it. */
#ifndef MT_MODEL_WINDOW_RANGES_H
#define MT_MODEL_WINDOW_RANGES_H

#include "base/rows.h"
#include "timeline/ranks/input.h"

/* Zero is the empty one; free(ranges.rows) ends it. */
typedef MT_ARRAY(mt_time_range) mt_ranges;

/* Makes a set of any ranges that were appended. */
void mt_ranges_settle(mt_ranges *ranges);
mt_status mt_ranges_remove(mt_ranges *ranges, const mt_ranges *unwanted);

/* How much of that span is in the set. */
int64_t mt_ranges_overlap(const mt_ranges *ranges, int64_t start_ns, int64_t end_ns);

static inline bool mt_ranges_have(const mt_ranges *ranges, int64_t time_ns)
{
    return mt_ranges_overlap(ranges, time_ns, mt_plus(time_ns, 1)) > 0;
}

static inline int64_t mt_ranges_length(const mt_ranges *ranges)
{
    return mt_ranges_overlap(ranges, INT64_MIN, INT64_MAX);
}

#endif
