#include "views/view.h"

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

const mt_view mt_files_view = {
    .name = "files",
    .description = "each rank's bytes and time by file",
    .columns = columns,
    .fill = fill,
    .needs = MT_NEEDS_FILES,
    .html = {.order = "seconds"},
};
