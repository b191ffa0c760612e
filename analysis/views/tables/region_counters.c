#include "views/event_cells.h"
#include "views/places.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("region", TEXT, "the name that the program gave it"),
    MT_EVENT_TOTAL_COLUMNS,
    {0}};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    const mt_job *job = report->job;
    MT_EACH (share, &job->region_counters)
        MT_TRY(MT_ROW(rows, mt_cell_region(job, share->owner), MT_EVENT_TOTAL_CELLS(job, share)));
    return MT_OK;
}

const mt_view mt_region_counters_view = {
    .name = "region_counters",
    .description = "events by region",
    .columns = columns,
    .fill = fill,
    .needs = MT_NEEDS_WHOLE_RUN,
    .html = {.tab = 8, .about = "Summed over ranks, inner regions included.", .order = "total"},
};
