#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("rank", RANK, "the rank that the path is on"),
    MT_VIEW_COLUMN("start_seconds", SECONDS, "from when"),
    MT_VIEW_COLUMN("end_seconds", SECONDS, "until when"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    MT_EACH (segment, &report->job->timeline.path)
        MT_TRY(MT_ROW(rows, mt_cell_count(segment->rank), mt_cell_moment(segment->start_ns),
                      mt_cell_moment(segment->end_ns)));
    return MT_OK;
}

const mt_view mt_critical_segments_view = {
    .name = "critical_segments",
    .description = "the critical path's course through time",
    .columns = columns,
    .fill = fill,
    .needs = MT_NEEDS_ALL_RANKS,
    .needs_timeline = true,
    .html = {.is_drawn = true},
};
