#include "views/places.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("rank", RANK, "in MPI_COMM_WORLD"),
    MT_FUNCTION_COLUMN,
    MT_VIEW_COLUMN("calls", COUNT, "that returned, on all its threads"),
    MT_VIEW_COLUMN("seconds", SECONDS, "in those calls"),
    MT_VIEW_COLUMN("bytes_sent", BYTES, "by the operations that they posted"),
    MT_VIEW_COLUMN("bytes_received", BYTES, "by the operations that they posted"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    const mt_job *job = report->job;
    MT_EACH (call, &job->calls)
        MT_TRY(MT_ROW(rows, mt_cell_count(call->rank),
                      mt_cell_text(job->functions.rows[call->function].name),
                      mt_cell_count(call->calls), mt_cell_ns(call->duration_ns),
                      mt_cell_count(call->bytes_sent), mt_cell_count(call->bytes_received)));
    return MT_OK;
}

const mt_view mt_calls_view = {
    .name = "calls",
    .description = "calls by rank and function",
    .columns = columns,
    .fill = fill,
    .html = {.title = "Calls by rank", .order = "seconds"},
};
