/* What job.h5 has for the picture of the timeline, as tables of bounded size. */
#ifndef MT_VIEWS_CHARTS_TIMELINE_H
#define MT_VIEWS_CHARTS_TIMELINE_H

#include "views/charts/focus.h"
#include "views/charts/trace.h"
#include "views/view.h"

/* A row for each bin, lane after lane. In a thinned timeline the shares are of what was kept. */
extern const mt_view mt_bins_chart;

/* The messages among those ranks that overlap the span: all `total`, or a sample of at most `most`.
 */
extern const mt_view_column mt_arrow_columns[];
mt_status mt_arrows_fill(const mt_job *job, const mt_focus *focus, mt_span span, size_t most,
                         mt_rows *rows, int64_t *total);

/* The steps of the main loop. */
extern const mt_view mt_steps_chart;

/* Whose traffic is offered: MT_WHOLE_JOB, then the busiest nodes. Returns their number. */
enum { MT_MAX_RATE_SERIES = 17 };
size_t mt_rate_series_choose(const mt_job *job, int32_t nodes[MT_MAX_RATE_SERIES]);

extern const mt_view_column mt_rate_series_columns[];
mt_status mt_rate_series_fill(const mt_job *job, int32_t node, mt_rows *rows);

#endif
