#include "views/ranking.h"
#include "views/view.h"

/* The terminal lists files only where they take this share of a rank's time. */
#define LEAST_SHARE 0.01

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("rank", RANK, "in MPI_COMM_WORLD"),
    MT_VIEW_COLUMN("path", TEXT, "the file; DIR/* and names in brackets stand for several"),
    MT_VIEW_COLUMN("opens", COUNT, "how often it was opened"),
    MT_VIEW_COLUMN("bytes_read", BYTES, "from it"),
    MT_VIEW_COLUMN("bytes_written", BYTES, "to it"),
    MT_VIEW_COLUMN("seconds", SECONDS, "in all calls on it"),
    MT_VIEW_COLUMN("reads", COUNT, "calls that read"),
    MT_VIEW_COLUMN("writes", COUNT, "calls that wrote"),
    MT_VIEW_COLUMN("syncs", COUNT, "calls that flushed it to storage"),
    MT_VIEW_COLUMN("mpi_seconds", SECONDS, "the part of the time in MPI-IO calls"),
    {0},
};

static const mt_field terminal_fields[] = {
    MT_FIELD("File", "path"),
    MT_FIELD("on", "rank"),
    MT_FIELD("time", "seconds"),
    MT_FIELD("read", "bytes_read", .style = MT_STYLE_IF_ANY),
    MT_FIELD("written", "bytes_written", .style = MT_STYLE_IF_ANY),
    MT_FIELD("opens", "opens", .style = MT_STYLE_IF_ANY),
    MT_FIELD("syncs", "syncs", .style = MT_STYLE_IF_ANY),
    {0},
};

static mt_status add(const mt_job_file *file, mt_rows *rows)
{
    const mt_file_row *row = &file->row;
    return MT_ROW(rows, mt_cell_count(file->rank), mt_cell_text(row->path),
                  mt_cell_count(row->opens), mt_cell_count(row->bytes_read),
                  mt_cell_count(row->bytes_written), mt_cell_ns(row->duration_ns),
                  mt_cell_count(row->reads), mt_cell_count(row->writes), mt_cell_count(row->syncs),
                  mt_cell_ns(row->mpi_ns));
}

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    MT_EACH (file, &report->job->files)
        MT_TRY(add(file, rows));
    return MT_OK;
}

static mt_status fill_terminal(const mt_report *report, mt_rows *rows)
{
    const mt_job *job = report->job;
    double least_ns = report->top > MT_REPORT_TOP ? 0 : LEAST_SHARE * (double)job->info.wall_ns;
    mt_ranking order;
    MT_TRY(MT_RANK_BY(&job->files, row.duration_ns, &order));
    mt_status status = MT_OK;
    for (size_t i = 0; i < MIN(order.count, report->top) && status == MT_OK; i++)
        if ((double)order.rows[i].key > least_ns)
            status = add(&job->files.rows[order.rows[i].row], rows);
    free(order.rows);
    return status;
}

const mt_view mt_files_view = {
    .name = "files",
    .description = "each rank's bytes and time by file",
    .columns = columns,
    .fill = fill,
    .needs = MT_NEEDS_FILES,
    .html = {.order = "seconds"},
    .terminal = {terminal_fields, fill_terminal},
};
