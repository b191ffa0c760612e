/* Gives each block of calls its function and place and, if it is one call, its path and what it
 * posted and completed. */
#ifndef MT_VIEWS_CHARTS_CALL_LABELS_H
#define MT_VIEWS_CHARTS_CALL_LABELS_H

#include "views/charts/blocks.h"
#include "views/charts/labels.h"
#include "views/charts/trace.h"

/* Turns each block's `what` from a site into a label. `threads` are those of the track. */
mt_status mt_label_calls(const mt_chart_trace *trace, const int32_t *threads, mt_track *calls,
                         mt_labels *labels);

#endif
