#include "model/frames.h"
#include "views/code_cells.h"
#include "views/path_sums.h"
#include "views/places.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_FUNCTION_COLUMN,
    MT_VIEW_COLUMN("path", CODE, "the functions above the call, outermost first, joined by ;"),
    MT_VIEW_COLUMN("seconds", SECONDS, "in those calls, summed over ranks"),
    MT_VIEW_COLUMN("wait_seconds", SECONDS, "the part spent waiting for other ranks"),
    MT_VIEW_COLUMN("estimated", FLAG, "over a twentieth of the time was shared out by samples"),
    MT_VIEW_COLUMN("caller", CODE, "the first function above the program's own layer around MPI"),
    MT_VIEW_COLUMN("file", CODE, "the caller's source file"),
    MT_VIEW_COLUMN("line", ID, "its line with the most time"),
    {0},
};

static mt_status add(const mt_job *job, const mt_job_path *path, mt_rows *rows)
{
    const mt_place *place = mt_place_of(job, path->site);
    mt_code_line caller = {place->caller, place->file, place->line};
    char *text;
    if (path->frame >= 0) {
        text = mt_frame_stack_text(job, path->frame);
        caller = mt_code_line_at(job, path->caller);
    } else if (asprintf(&text, "[cut];%s", place->caller) < 0) {
        text = NULL;
    }
    if (!text)
        return mt_fail_memory();
    mt_status status =
        MT_ROW(rows, mt_cell_function_at(job, path->site), mt_cell_text(text),
               mt_cell_ns(path->duration_ns), mt_cell_ns(path->wait_ns),
               mt_cell_flag(path->estimated_ns > path->duration_ns / 20), MT_CODE_CELLS(caller));
    free(text);
    return status;
}

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    mt_path_sums sums = {0};
    mt_status status = mt_path_sums_by_stack(report->job, &sums);
    for (size_t i = 0; i < sums.count && status == MT_OK; i++)
        status = add(report->job, &sums.rows[i].sum, rows);
    free(sums.rows);
    return status;
}

const mt_view mt_paths_view = {
    .name = "paths",
    .description = "time in MPI by function and call path",
    .columns = columns,
    .fill = fill,
    .needs = MT_NEEDS_PATHS,
    .html = {.title = "Call paths", .order = "seconds"},
};
