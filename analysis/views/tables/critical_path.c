#include "views/path.h"
#include "views/view.h"

static const mt_view_column columns[] = {MT_VIEW_COLUMN("rank", RANK, "a rank on the path"),
                                         MT_PATH_COLUMNS("the part outside MPI"),
                                         {0}};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    MT_EACH (part, &report->job->timeline.path_ranks)
        MT_TRY(MT_ROW(rows, mt_cell_count(part->rank), MT_PATH_CELLS(report, part)));
    return MT_OK;
}

const mt_view mt_critical_path_view = {
    .name = "critical_path",
    .description = "each rank's share of the critical path",
    .columns = columns,
    .fill = fill,
    .needs = MT_NEEDS_ALL_RANKS,
    .needs_timeline = true,
    .html = {.title = "Critical path by rank", .order = "seconds"},
};
