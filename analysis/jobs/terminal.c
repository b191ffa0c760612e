#include "base/rows.h"
#include "jobs/render.h"
#include "jobs/sentences.h"
#include "jobs/tables.h"
#include "render/terminal/views.h"

static void print_job(mt_terminal *out, const mt_listed_job *job, size_t place, int digits)
{
    const mt_summary *summary = &job->summary;
    const __typeof__(summary->numbers) *numbers = &summary->numbers;
    mt_short_text label, margin;
    snprintf(label.text, sizeof label.text, "%*zu. ", digits, place);
    snprintf(margin.text, sizeof margin.text, "%*s", digits + 2, "");
    mt_terminal_headline(out, label.text, "%s core-hours lost by %s's %s, job %s",
                         numbers->lost_ns < 0 ? "-"
                                              : mt_jobs_core_hours((double)numbers->lost_ns).text,
                         job->user, summary->texts.program, mt_jobs_name(job).text);
    mt_terminal_text(
        out, margin.text, "%s, %s rank%s for %s%s, efficiency %s. %s", mt_jobs_date(job, true).text,
        mt_words_count((double)numbers->ranks).text, mt_words_plural(numbers->ranks),
        mt_words_ns((double)numbers->wall_ns).text, numbers->is_complete ? "" : " (incomplete)",
        mt_words_percent(numbers->efficiency_ppb < 0 ? NAN : (double)numbers->efficiency_ppb / 1e9)
            .text,
        *summary->texts.finding ? summary->texts.finding : "No findings.");
    mt_terminal_text(out, margin.text, "%s", job->path);
}

typedef struct {
    mt_rows rows;
    mt_rows *grid;
} hours_as_text;

/* A small number of hours would be drawn as 0.00. */
static mt_status take_with_hours(mt_rows *rows, const mt_cell *cells)
{
    mt_cell shown[MT_MAX_GRID_COLUMNS];
    mt_short_text hours[MT_MAX_GRID_COLUMNS];
    for (size_t i = 0; rows->columns[i].name; i++) {
        shown[i] = cells[i];
        if (cells[i].unit == MT_UNIT_NUMBER && cells[i].form == MT_CELL_REAL) {
            hours[i] = mt_jobs_core_hours(cells[i].real * MT_NS_PER_HOUR);
            shown[i] = mt_cell_text(hours[i].text);
        }
    }
    mt_rows *grid = ((hours_as_text *)rows)->grid;
    return grid->take(grid, shown);
}

static mt_status print_all(mt_terminal *out, const mt_listing *listing, size_t top)
{
    mt_terminal_lines bold = mt_terminal_lines_begin(out, MT_LINES_BOLD);
    mt_terminal_lines plain = mt_terminal_lines_begin(out, MT_LINES_PLAIN);
    mt_jobs_headline(listing, &bold.lines);
    mt_jobs_omissions(listing, &plain.lines);
    if (!listing->jobs.count)
        return MT_OK;
    mt_terminal_gap(out);
    mt_jobs_alerts(listing, top, &plain.lines);
    mt_terminal_gap(out);
    size_t shown = MIN(listing->jobs.count, top);
    for (size_t i = 0; i < shown; i++)
        print_job(out, &listing->jobs.rows[i], i + 1, snprintf(NULL, 0, "%zu", shown));
    for (const mt_jobs_table *table = mt_jobs_tables; table->name; table++) {
        if (!table->terminal_fields)
            continue;
        mt_terminal_table drawn;
        mt_terminal_table_begin(&drawn, out, table->columns, table->terminal_fields);
        hours_as_text rows = {{table->columns, true, take_with_hours}, &drawn.rows};
        MT_TRY(mt_jobs_table_fill(table, listing, top, &rows.rows));
        mt_grid_end(out);
    }
    return MT_OK;
}

mt_status mt_jobs_print(FILE *stream, const mt_listing *listing, size_t top)
{
    mt_terminal out = mt_terminal_begin(stream);
    mt_status status = print_all(&out, listing, top);
    mt_status ended = mt_terminal_end(&out);
    return status == MT_OK ? ended : status;
}
