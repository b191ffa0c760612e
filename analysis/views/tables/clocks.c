#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("node", TEXT, "the host"),
    MT_VIEW_COLUMN("offset_seconds", SECONDS, "what the fit added to its real-time clock"),
    MT_VIEW_COLUMN("drift_ppm", NUMBER, "how much faster job time runs, in parts per million"),
    MT_VIEW_COLUMN("uncertainty_seconds", SECONDS, "against the first node"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    const mt_job *job = report->job;
    MT_EACH (clock, &job->timeline.clocks)
        MT_TRY(MT_ROW(rows, mt_cell_text(job->nodes.rows[clock - job->timeline.clocks.rows].name),
                      mt_cell_moment(clock->offset_ns), mt_cell_real(clock->drift * 1e6),
                      mt_cell_ns(clock->uncertainty_ns)));
    return MT_OK;
}

const mt_view mt_clocks_view = {
    .name = "clocks",
    .description = "the correction of each node's clock",
    .columns = columns,
    .fill = fill,
    .needs_timeline = true,
};
