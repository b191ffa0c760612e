#include "render/terminal/diff.h"

#include "render/terminal/views.h"

static mt_status print_runs(mt_terminal *out, const mt_diff_run *runs, size_t count,
                            const mt_field *fields)
{
    mt_terminal_table drawn;
    mt_terminal_table_begin(&drawn, out, mt_diff_run_columns, fields);
    MT_TRY(mt_diff_runs_fill(runs, count, &drawn.rows));
    mt_grid_end(out);
    return MT_OK;
}

static mt_status print_changes(mt_terminal *out, const mt_job *const jobs[2], size_t top)
{
    for (const mt_diff_table *table = mt_diff_tables; table->fields; table++) {
        mt_terminal_table drawn;
        mt_terminal_table_begin(&drawn, out, mt_diff_change_columns, table->fields);
        MT_TRY(mt_diff_changes_fill(table, jobs, top, &drawn.rows));
        mt_grid_end(out);
    }
    return MT_OK;
}

static mt_status print_all(mt_terminal *out, const mt_diff_run *runs, size_t count, size_t top)
{
    mt_terminal_lines verdicts = mt_terminal_lines_begin(out, MT_LINES_BOLD);
    mt_terminal_lines reasons = mt_terminal_lines_begin(out, MT_LINES_PLAIN);
    for (size_t i = 1; i < count; i++) {
        mt_diff_verdict(runs, &runs[i], &verdicts.lines);
        if (runs->job.info.complete && runs[i].job.info.complete)
            MT_TRY(
                mt_diff_explain((const mt_job *const[]){&runs->job, &runs[i].job}, &reasons.lines));
    }
    for (size_t i = 0; i < count; i++)
        MT_EACH (note, &runs[i].report.notes)
            if (note->kind == MT_NOTE_GAP)
                mt_terminal_text(out, "Partial: ", "%s: %s", runs[i].name, note->text);
    MT_TRY(print_runs(out, runs, count, mt_diff_run_fields));
    if (mt_diff_scales(runs, count))
        MT_TRY(print_runs(out, runs, count, mt_diff_scaling_fields));
    for (size_t i = 1; i < count; i++) {
        if (count > 2) {
            mt_terminal_gap(out);
            mt_terminal_headline(out, "", "From %s to %s:", runs->name, runs[i].name);
        }
        MT_TRY(print_changes(out, (const mt_job *const[]){&runs->job, &runs[i].job}, top));
    }
    return MT_OK;
}

mt_status mt_terminal_diff(FILE *stream, const mt_diff_run *runs, size_t count, size_t top)
{
    mt_terminal out = mt_terminal_begin(stream);
    mt_status status = print_all(&out, runs, count, top);
    mt_status ended = mt_terminal_end(&out);
    return status == MT_OK ? ended : status;
}
