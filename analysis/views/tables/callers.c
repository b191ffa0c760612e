/* Where a program calls MPI through a layer of its own, this stands in for the call sites. */
#include "model/callers.h"
#include "model/frames.h"
#include "views/path_sums.h"
#include "views/places.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_FUNCTION_COLUMN,
    MT_VIEW_COLUMN("caller", CODE, "the first function above the program's own layer around MPI"),
    MT_VIEW_COLUMN("through", CODE, "the function of that layer that it called"),
    MT_VIEW_COLUMN("place", CODE, "the function that called MPI, with its file and line"),
    MT_VIEW_COLUMN("seconds", SECONDS, "in those calls, summed over ranks"),
    MT_VIEW_COLUMN("rank_seconds", SECONDS, "on the mean rank"),
    MT_VIEW_COLUMN("share", SHARE, "of all ranks' wall time"),
    MT_VIEW_COLUMN("wait_share", SHARE, "the part of the time that was waiting"),
    {0},
};

static const mt_field html_fields[] = {
    MT_FIELD("Function", "function"),
    MT_FIELD("For", "caller"),
    MT_FIELD("Through", "through"),
    MT_FIELD("Time", "seconds"),
    MT_FIELD("Of wall time", "share"),
    MT_FIELD("Waiting", "wait_share"),
    {0},
};

static const mt_field terminal_fields[] = {
    MT_FIELD("Call", "function"),
    MT_FIELD("for", "caller"),
    MT_FIELD("through", "through"),
    MT_FIELD("per rank", "rank_seconds"),
    MT_FIELD("share", "share"),
    MT_FIELD("waiting", "wait_share"),
    {0},
};

static mt_status add(const mt_report *report, const mt_job_path *path, mt_rows *rows)
{
    const mt_job *job = report->job;
    char text[MT_PLACE_TEXT_SIZE];
    mt_phrase site = mt_words_place(job, path->site);
    const mt_job_routine *entry = mt_frame_routine(job, mt_path_layer_entry(job, path));
    bool is_estimate = path->estimated_ns > path->duration_ns / 2;
    return MT_ROW(
        rows, mt_cell_function_at(job, path->site),
        mt_cell_text(path->caller < 0 ? site.text : mt_frame_text(job, path->caller, text)),
        mt_cell_text(entry ? entry->name : ""), mt_cell_text(site.text),
        mt_cell_estimated(is_estimate, mt_cell_ns(path->duration_ns)),
        mt_cell_estimated(is_estimate, mt_report_per_rank(report, path->duration_ns)),
        mt_report_share(report, path->duration_ns),
        mt_cell_ratio(MIN(path->wait_ns, path->duration_ns), (double)path->duration_ns));
}

static mt_status fill_up_to(const mt_report *report, size_t most, mt_rows *rows)
{
    if (!mt_paths_have_layer(report->job))
        return MT_OK;
    mt_path_sums sums = {0};
    mt_status status = mt_path_sums_by_caller(report->job, &sums);
    for (size_t i = 0; i < MIN(sums.count, most) && status == MT_OK; i++)
        status = add(report, &sums.rows[i].sum, rows);
    free(sums.rows);
    return status;
}

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    return fill_up_to(report, SIZE_MAX, rows);
}

static mt_status fill_terminal(const mt_report *report, mt_rows *rows)
{
    return fill_up_to(report, report->top, rows);
}

const mt_view mt_callers_view = {
    .description = "time in MPI by the code that asked for the calls",
    .columns = columns,
    .fill = fill,
    .html = {.title = "Callers of MPI", .fields = html_fields, .order = "seconds"},
    .terminal = {terminal_fields, fill_terminal},
};
