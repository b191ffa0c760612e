/* A rank's lane on the timeline: each thread's calls, outermost regions and samples. */
#ifndef MT_VIEWS_CHARTS_LANES_H
#define MT_VIEWS_CHARTS_LANES_H

#include "views/charts/blocks.h"
#include "views/charts/labels.h"
#include "views/charts/trace.h"

typedef struct {
    int64_t start_ns, end_ns; /* of the rank's timeline */
    int32_t threads[MT_MAX_LANE_THREADS];
    size_t thread_count;
    bool hides_threads;
    mt_track calls, visits, samples; /* each block's `what` is a label */
} mt_lane;

/* Takes what overlaps the span, in about `most` blocks of calls and fewer of the rest. Free it even
 * if this fails. */
mt_status mt_lane_make(const mt_chart_trace *trace, mt_span span, size_t most, mt_labels *labels,
                       mt_lane *lane);
void mt_lane_free(mt_lane *lane);

#endif
