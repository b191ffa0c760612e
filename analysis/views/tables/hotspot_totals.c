#include <stdio.h>

#include "model/hotspots.h"
#include "views/code_cells.h"
#include "views/view.h"

/* The terminal leaves out functions below this share. */
#define LEAST_SHARE 0.005

static const mt_view_column columns[] = {
    MT_CODE_COLUMNS("the line with the most self time; without any, its first"),
    MT_VIEW_COLUMN("self_seconds", SECONDS,
                   "in the function itself, summed over ranks and threads"),
    MT_VIEW_COLUMN("total_seconds", SECONDS, "with what it called, but not MPI"),
    MT_VIEW_COLUMN("share", SHARE, "self time / the threads' time in all functions and in MPI"),
    MT_VIEW_COLUMN("min_seconds", SECONDS, "the least self time of a rank"),
    MT_VIEW_COLUMN("max_seconds", SECONDS, "the most self time of a rank"),
    MT_VIEW_COLUMN("max_rank", RANK, "that rank"),
    MT_VIEW_COLUMN("module", CODE, "the program, library or script that holds it"),
    MT_CODE_RATE_COLUMNS,
    MT_READERS_COLUMN("where", CODE, "its file and line, or the user's code that called it"),
    MT_READERS_COLUMN("label", CODE, "the function and where it is"),
    MT_READERS_COLUMN("rank_seconds", SECONDS, "self time of the mean rank"),
    {0},
};

#define RATE_FIELDS                                                                                \
    MT_FIELD("IPC", "instructions_per_cycle"), MT_FIELD("flop/s", "flops_per_second"),             \
        MT_FIELD("memory stalls", "memory_stall_share"),                                           \
        MT_FIELD("missed branches", "branch_miss_share")

static const mt_field html_fields[] = {
    MT_FIELD("Function", "function"),
    MT_FIELD("Where", "where"),
    MT_FIELD("Self", "self_seconds"),
    MT_FIELD("Share", "share"),
    MT_FIELD("With callees", "total_seconds"),
    MT_FIELD("Least on a rank", "min_seconds"),
    MT_FIELD("Most", "max_seconds"),
    MT_FIELD("On rank", "max_rank"),
    RATE_FIELDS,
    {0},
};

static const mt_field terminal_fields[] = {
    MT_FIELD("Code", "label"),
    MT_FIELD("per rank", "rank_seconds"),
    MT_FIELD("share", "share"),
    MT_FIELD("least", "min_seconds"),
    MT_FIELD("most", "max_seconds", "max_rank"),
    RATE_FIELDS,
    {0},
};

static double all_ns(const mt_report *report)
{
    double sum_ns = (double)MAX(report->sums.mpi_ns, 0);
    MT_EACH (hotspot, &report->hotspots)
        sum_ns += (double)hotspot->self_ns;
    return sum_ns;
}

/* A row of the job's events for each routine. */
static int64_t *sum_counts(const mt_job *job)
{
    size_t count = job->routines.count * job->events.count;
    int64_t *counts = malloc((count + 1) * sizeof *counts);
    if (!counts)
        return NULL;
    for (size_t i = 0; i < count; i++)
        counts[i] = MT_ABSENT;
    MT_EACH (row, &job->routine_counters)
        mt_add(&counts[(size_t)row->routine * job->events.count + (size_t)row->event], row->total);
    return counts;
}

static mt_phrase label_of(const char *function, const char *where)
{
    mt_phrase label;
    bool is_line = *where && !strchr(where, ' ');
    snprintf(label.text, sizeof label.text, "%.250s%s%.250s%s", function,
             is_line  ? " ("
             : *where ? " "
                      : "",
             where, is_line ? ")" : "");
    return label;
}

static mt_status add(const mt_report *report, const mt_hotspot *hotspot, const int64_t *counts,
                     double whole_ns, mt_rows *rows)
{
    const mt_job *job = report->job;
    mt_code_line code = mt_code_line_of(job, hotspot->routine, hotspot->frame);
    mt_code_rates rates = mt_code_rates_of(
        job, &counts[(size_t)hotspot->routine * job->events.count], hotspot->self_ns);
    bool has_spread = !rows->for_readers || job->ranks.count > 1;
    int64_t min_ns = (size_t)hotspot->ranks < job->ranks.count ? 0 : hotspot->min_ns;
    mt_phrase where = mt_code_whereabouts(job, hotspot->routine, hotspot->frame);
    return MT_ROW(
        rows, MT_CODE_CELLS(code), mt_cell_ns(hotspot->self_ns), mt_cell_ns(hotspot->total_ns),
        mt_cell_ratio(hotspot->self_ns, whole_ns), mt_cell_ns(has_spread ? min_ns : MT_ABSENT),
        mt_cell_ns(has_spread ? hotspot->max_ns : MT_ABSENT),
        has_spread ? mt_cell_count(hotspot->max_rank) : mt_cell_text(""),
        mt_cell_text(job->routines.rows[hotspot->routine].module), MT_CODE_RATE_CELLS(rates),
        mt_cell_text(where.text), mt_cell_text(label_of(code.function, where.text).text),
        mt_report_per_rank(report, hotspot->self_ns));
}

static mt_status fill_first(const mt_report *report, size_t count, mt_rows *rows)
{
    int64_t *counts = sum_counts(report->job);
    mt_status status = counts ? MT_OK : mt_fail_memory();
    double whole_ns = all_ns(report);
    for (size_t i = 0; i < count && status == MT_OK; i++)
        status = add(report, &report->hotspots.rows[i], counts, whole_ns, rows);
    free(counts);
    return status;
}

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    return fill_first(report, report->hotspots.count, rows);
}

static size_t terminal_rows(const mt_report *report)
{
    double least_ns = report->top > MT_REPORT_TOP ? 0 : LEAST_SHARE * all_ns(report);
    size_t count = 0;
    while (count < MIN(report->top, report->hotspots.count) &&
           (double)report->hotspots.rows[count].self_ns > least_ns)
        count++;
    return count;
}

static mt_status fill_terminal(const mt_report *report, mt_rows *rows)
{
    return fill_first(report, terminal_rows(report), rows);
}

/* Names for the user's own code are worth more than a library's. */
static void remarks(const mt_report *report, mt_lines *lines)
{
    const mt_job_routine *unnamed = NULL;
    for (size_t i = 0, count = terminal_rows(report); i < count; i++) {
        const mt_job_routine *routine =
            &report->job->routines.rows[report->hotspots.rows[i].routine];
        if (!routine->is_named && *routine->module &&
            routine->origin < (unnamed ? unnamed->origin : MT_CODE_SYSTEM))
            unnamed = routine;
    }
    char advice[MT_NAMING_ADVICE_SIZE];
    if (unnamed)
        mt_lines_add(lines, "", "%s", mt_naming_advice(unnamed->module, advice));
}

const mt_view mt_hotspot_totals_view = {
    .name = "hotspot_totals",
    .description = "time outside MPI by function, and its spread over ranks",
    .columns = columns,
    .fill = fill,
    .remarks = remarks,
    .needs = MT_NEEDS_STACKS,
    .html = {.tab = 1,
             .title = "Code",
             .about = "The program's functions, by sampled stacks. Summed over ranks and threads.",
             .fields = html_fields,
             .order = "self_seconds"},
    .terminal = {terminal_fields, fill_terminal},
};
