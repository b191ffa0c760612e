#include "model/file_sums.h"
#include "views/view.h"

/* The terminal lists files only where they take this share of the wall time. */
#define LEAST_SHARE 0.01

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("path", TEXT, "the file, or a pattern for several"),
    MT_VIEW_COLUMN("seconds", SECONDS, "in all calls on them, summed over ranks"),
    MT_VIEW_COLUMN("bytes_read", BYTES, "from them"),
    MT_VIEW_COLUMN("bytes_written", BYTES, "to them"),
    MT_VIEW_COLUMN("opens", COUNT, "how often they were opened"),
    MT_VIEW_COLUMN("syncs", COUNT, "calls that flushed them to storage"),
    MT_VIEW_COLUMN("only_rank", RANK, "the rank that used them, if just one did"),
    {0},
};

static const mt_field fields[] = {
    MT_FIELD("File", "path"),
    MT_FIELD("all ranks", "seconds"),
    MT_FIELD("read", "bytes_read", .style = MT_STYLE_IF_ANY),
    MT_FIELD("written", "bytes_written", .style = MT_STYLE_IF_ANY),
    MT_FIELD("opens", "opens", .style = MT_STYLE_IF_ANY),
    MT_FIELD("syncs", "syncs", .style = MT_STYLE_IF_ANY),
    MT_FIELD("only on", "only_rank"),
    {0},
};

static mt_status fill_up_to(const mt_report *report, size_t most, mt_rows *rows)
{
    double least_ns = LEAST_SHARE * (double)report->job->info.wall_ns;
    mt_file_sums shown;
    mt_status status = mt_file_sums_make(report->job, least_ns, &shown);
    for (size_t i = 0; i < MIN(shown.list.count, most) && status == MT_OK; i++) {
        const mt_job_file *file = &shown.list.rows[i];
        if ((double)file->row.duration_ns > least_ns || most > MT_REPORT_TOP)
            status =
                MT_ROW(rows, mt_cell_text(file->row.path), mt_cell_ns(file->row.duration_ns),
                       mt_cell_count(file->row.bytes_read), mt_cell_count(file->row.bytes_written),
                       mt_cell_count(file->row.opens), mt_cell_count(file->row.syncs),
                       mt_cell_count(report->job->ranks.count > 1 ? file->rank : MT_ABSENT));
    }
    mt_file_sums_free(&shown);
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

const mt_view mt_file_totals_view = {
    .description = "bytes and time by file, summed over ranks and over files of one kind",
    .columns = columns,
    .fill = fill,
    .html = {.title = "Files in all", .fields = fields, .order = "seconds"},
    .terminal = {fields, fill_terminal},
};
