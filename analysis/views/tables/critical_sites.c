#include "views/path.h"
#include "views/places.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_FUNCTION_COLUMN,
    MT_CALLER_COLUMNS,
    MT_PATH_COLUMNS("the part in the compute that leads up to it"),
    {0},
};

static const mt_field html_fields[] = {
    MT_FIELD("Function", "function"),
    MT_FIELD("Called from", "place"),
    MT_FIELD("Compute before", "compute_seconds"),
    MT_FIELD("In MPI", "mpi_seconds"),
    MT_FIELD("Of the path", "share"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    const mt_job *job = report->job;
    MT_EACH (part, &job->timeline.path_sites)
        MT_TRY(MT_ROW(rows, mt_cell_function_at(job, part->site), MT_CALLER_CELLS(job, part->site),
                      MT_PATH_CELLS(report, part)));
    return MT_OK;
}

const mt_view mt_critical_sites_view = {
    .name = "critical_sites",
    .description = "each call site's share of the critical path",
    .columns = columns,
    .fill = fill,
    .needs = MT_NEEDS_ALL_RANKS,
    .needs_timeline = true,
    .html = {.tab = 6,
             .title = "Critical path",
             .about =
                 "Time on the path in each site's calls, and in the compute that leads to them.",
             .fields = html_fields,
             .order = "share"},
};
