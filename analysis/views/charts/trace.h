/* A rank's trace, opened for what the job's tables do not hold. */
#ifndef MT_VIEWS_CHARTS_TRACE_H
#define MT_VIEWS_CHARTS_TRACE_H

#include "base/rows.h"
#include "model/frame_index.h"

/* A stretch of job time. */
typedef struct {
    int64_t from_ns, to_ns;
} mt_span;

/* What the job's figures cover: the run, or its window. */
static inline mt_span mt_chart_span(const mt_job *job)
{
    return (mt_span){job->window.from_ns,
                     mt_plus(job->window.from_ns, job->timeline.totals.run_ns)};
}

typedef struct {
    const mt_job *job;
    const mt_node_clock *clock;
    mt_file *file;
    mt_profile profile;
    int32_t *frames;
} mt_chart_trace;

/* A failure leaves nothing to close. */
mt_status mt_chart_trace_open(const mt_job *job, mt_frame_index *frames, const mt_job_rank *rank,
                              mt_chart_trace *trace);
void mt_chart_trace_close(mt_chart_trace *trace);

/* The job's rows for the rank's own. */
int32_t mt_chart_trace_frame(const mt_chart_trace *trace, int32_t frame);
int32_t mt_chart_trace_site(const mt_chart_trace *trace, int32_t site);

/* A reader's own state begins with this. */
typedef struct mt_row_walk mt_row_walk;
struct mt_row_walk {
    mt_status (*take)(mt_row_walk *walk, const void *row);
    int64_t first;       /* the row to begin at */
    const char *columns; /* as for mt_reader_open */
    int64_t index;       /* of the row in hand */
    bool is_done;        /* `take` sets it to stop */
};

/* Gives `take` the rows of a long table. */
mt_status mt_row_walk_run(mt_row_walk *walk, mt_file *file, const mt_schema *schema);

#endif
