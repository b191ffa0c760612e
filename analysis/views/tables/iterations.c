#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("iteration", ID, "the step's number, from 0"),
    MT_VIEW_COLUMN("start_seconds", SECONDS, "when it began"),
    MT_VIEW_COLUMN("seconds", SECONDS, "how long it took"),
    MT_VIEW_COLUMN("slowest_rank", RANK, "the rank with the most time outside MPI"),
    MT_VIEW_COLUMN("load_balance", SHARE, "the mean time outside MPI / the longest"),
    MT_VIEW_COLUMN("steps", COUNT, "more than 1 where a row of a very long loop holds several"),
    MT_VIEW_COLUMN("outlier", FLAG, "it took far longer than the steps around it"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    MT_EACH (step, &report->job->timeline.iterations)
        MT_TRY(MT_ROW(rows, mt_cell_count(step->iteration), mt_cell_moment(step->start_ns),
                      mt_cell_ns(step->duration_ns), mt_cell_count(step->slowest_rank),
                      mt_cell_real(step->load_balance), mt_cell_count(step->steps),
                      mt_cell_flag(step->is_outlier)));
    return MT_OK;
}

const mt_view mt_iterations_view = {
    .name = "iterations",
    .description = "the steps of the main loop",
    .columns = columns,
    .fill = fill,
    .needs_merge = true,
    .needs = MT_NEEDS_LOOP,
    .needs_timeline = true,
    .html = {.order = "seconds"},
};
