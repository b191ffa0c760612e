#include "views/places.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("rank", RANK, "in MPI_COMM_WORLD"),
    MT_VIEW_COLUMN("region", TEXT, "the name that the program gave it"),
    MT_VIEW_COLUMN("calls", COUNT, "visits, by all the rank's threads"),
    MT_VIEW_COLUMN("seconds", SECONDS, "in those visits, inner regions included"),
    MT_VIEW_COLUMN("mpi_seconds", SECONDS, "the part in MPI"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    MT_EACH (region, &report->job->rank_regions)
        MT_TRY(MT_ROW(rows, mt_cell_count(region->rank),
                      mt_cell_region(report->job, region->region), mt_cell_count(region->calls),
                      mt_cell_ns(region->duration_ns), mt_cell_ns(region->mpi_ns)));
    return MT_OK;
}

const mt_view mt_regions_view = {
    .name = "regions",
    .description = "the program's regions, by rank",
    .columns = columns,
    .fill = fill,
    .html = {.title = "Regions by rank", .order = "seconds"},
};
