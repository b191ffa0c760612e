/* What counters counted within a window, interpolated between their readings. */
#ifndef MT_MODEL_WINDOW_CLIP_COUNTERS_H
#define MT_MODEL_WINDOW_CLIP_COUNTERS_H

#include "model/window/part.h"

/* Rows of one kind, in any order; free(readings.rows) ends it. */
typedef MT_ARRAY(mt_sample_row) mt_counter_readings;

/* Replaces the totals of the profile's threads. Its info must still have the whole run's times. */
mt_status mt_clip_thread_counters(mt_window_part *part);

/* Any rank of a node may have read its counters. This appends the few of a rank's readings that
 * can bear on the span. */
mt_status mt_clip_node_readings(const mt_window_part *part, mt_counter_readings *readings);

/* Sorts them by thread, event and time. */
void mt_readings_sort(mt_counter_readings *readings);

/* Of sorted readings: what that counter counted in the ranges, or a gauge's highest reading there.
 * -1 if it was never read. */
int64_t mt_readings_total(const mt_counter_readings *readings, int32_t thread, int32_t event,
                          bool is_gauge, const mt_ranges *ranges);

#endif
