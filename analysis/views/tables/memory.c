#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("rank", RANK, "in MPI_COMM_WORLD"),
    MT_VIEW_COLUMN("at_seconds", SECONDS, "since the rank's return from MPI_Init"),
    MT_VIEW_COLUMN("rss_bytes", BYTES, "its resident memory then"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    const mt_job *job = report->job;
    MT_EACH (reading, &job->memory)
        MT_TRY(MT_ROW(rows, mt_cell_count(reading->rank),
                      mt_cell_moment(mt_plus(reading->time_ns, job->window.from_ns)),
                      mt_cell_count(reading->rss_bytes)));
    return MT_OK;
}

const mt_view mt_memory_view = {
    .name = "memory",
    .description = "readings of each rank's resident memory",
    .columns = columns,
    .fill = fill,
    .needs = MT_NEEDS_MEMORY,
};
