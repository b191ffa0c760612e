#include "views/call_times.h"
#include "views/places.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_FUNCTION_COLUMN,
    MT_VIEW_COLUMN("calls", COUNT, "of all ranks"),
    MT_VIEW_COLUMN("seconds", SECONDS, "in those calls"),
    MT_VIEW_COLUMN("bytes_sent", BYTES, "by the operations that they posted"),
    MT_VIEW_COLUMN("bytes_received", BYTES, "by the operations that they posted"),
    MT_READERS_COLUMN("rank_seconds", SECONDS, "on the mean rank"),
    MT_READERS_COLUMN("share", SHARE, "of all ranks' wall time"),
    MT_READERS_COLUMN("call_seconds", SECONDS, "of the mean call"),
    {0},
};

static const mt_field html_fields[] = {
    MT_FIELD("Function", "function"),       MT_FIELD("Time", "seconds"),
    MT_FIELD("Of wall time", "share"),      MT_FIELD("Calls", "calls"),
    MT_FIELD("Mean", "call_seconds"),       MT_FIELD("Sent", "bytes_sent"),
    MT_FIELD("Received", "bytes_received"), {0},
};

static const mt_field terminal_fields[] = {
    MT_FIELD("Function", "function"),
    MT_FIELD("per rank", "rank_seconds"),
    MT_FIELD("share", "share"),
    MT_FIELD("calls", "calls"),
    MT_FIELD("sent", "bytes_sent", .style = MT_STYLE_IF_ANY),
    MT_FIELD("received", "bytes_received", .style = MT_STYLE_IF_ANY),
    {0},
};

static mt_status add(const mt_report *report, const mt_call_time *time, mt_rows *rows)
{
    const mt_job_function *function = &report->job->functions.rows[time->row];
    return MT_ROW(rows, mt_cell_text(mt_call_time_name(report->job, time).text),
                  mt_cell_count(time->calls), mt_cell_ns(time->duration_ns),
                  mt_cell_count(time->is_unfinished ? MT_ABSENT : function->bytes_sent),
                  mt_cell_count(time->is_unfinished ? MT_ABSENT : function->bytes_received),
                  mt_report_per_rank(report, time->duration_ns),
                  mt_report_share(report, time->duration_ns),
                  mt_cell_ratio(time->duration_ns, (double)time->calls));
}

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    return mt_call_times_fill(report, mt_call_times_of_functions, false, add, rows);
}

static mt_status fill_terminal(const mt_report *report, mt_rows *rows)
{
    return mt_call_times_fill(report, mt_call_times_of_functions, true, add, rows);
}

const mt_view mt_functions_view = {
    .name = "functions",
    .description = "calls by function",
    .columns = columns,
    .fill = fill,
    .html = {.tab = 2,
             .title = "MPI functions",
             .about = "Summed over ranks. MPI_Init and MPI_Finalize lie outside wall time.",
             .fields = html_fields,
             .order = "seconds"},
    .terminal = {terminal_fields, fill_terminal},
};
