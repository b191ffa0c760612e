#include "views/event_cells.h"
#include "views/places.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_FUNCTION_COLUMN, MT_CALLER_COLUMNS, MT_EVENT_TOTAL_COLUMNS, {0}};

static const mt_field html_fields[] = {
    MT_FIELD("Function", "function"),
    MT_FIELD("Called from", "place"),
    MT_FIELD("Event", "event"),
    MT_FIELD("Total", "total"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    const mt_job *job = report->job;
    MT_EACH (share, &job->site_counters)
        MT_TRY(MT_ROW(rows, mt_cell_function_at(job, share->owner),
                      MT_CALLER_CELLS(job, share->owner), MT_EVENT_TOTAL_CELLS(job, share)));
    return MT_OK;
}

const mt_view mt_site_counters_view = {
    .name = "site_counters",
    .description = "events by call site (record --interval 0)",
    .columns = columns,
    .fill = fill,
    .needs = MT_NEEDS_WHOLE_RUN,
    .html = {.fields = html_fields, .order = "total"},
};
