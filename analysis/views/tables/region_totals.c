#include "views/places.h"
#include "views/ranking.h"
#include "views/view.h"

typedef struct {
    int64_t calls, duration_ns, mpi_ns, max_ns;
    int32_t max_rank;
} total;

typedef MT_ARRAY(total) total_list;

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("region", TEXT, "the name that the program gave it"),
    MT_VIEW_COLUMN("calls", COUNT, "visits, by all ranks"),
    MT_VIEW_COLUMN("seconds", SECONDS, "in those visits, inner regions included"),
    MT_VIEW_COLUMN("mpi_seconds", SECONDS, "the part in MPI"),
    MT_VIEW_COLUMN("max_rank", RANK, "the rank that spent longest there"),
    MT_VIEW_COLUMN("max_seconds", SECONDS, "that rank's time there"),
    MT_READERS_COLUMN("rank_seconds", SECONDS, "on the mean rank"),
    MT_READERS_COLUMN("share", SHARE, "of all ranks' wall time"),
    MT_READERS_COLUMN("mpi_share", SHARE, "mpi_seconds / seconds"),
    {0},
};

static const mt_field html_fields[] = {
    MT_FIELD("Region", "region"),          MT_FIELD("Time", "seconds"),
    MT_FIELD("Of wall time", "share"),     MT_FIELD("Visits", "calls"),
    MT_FIELD("In MPI", "mpi_seconds"),     MT_FIELD("Longest on rank", "max_rank"),
    MT_FIELD("Time there", "max_seconds"), {0},
};

static const mt_field terminal_fields[] = {
    MT_FIELD("Region", "region"),
    MT_FIELD("per rank", "rank_seconds"),
    MT_FIELD("share", "share"),
    MT_FIELD("visits", "calls"),
    MT_FIELD("in MPI", "mpi_share"),
    MT_FIELD("most", "max_seconds", "max_rank"),
    {0},
};

static mt_status add_up(const mt_job *job, total_list *totals)
{
    MT_EACH (region, &job->rank_regions) {
        total *sum = mt_array_at(totals, (size_t)region->region);
        if (!sum)
            return mt_fail_memory();
        if (sum->calls == 0 || region->duration_ns > sum->max_ns) {
            sum->max_ns = region->duration_ns;
            sum->max_rank = region->rank;
        }
        mt_add(&sum->calls, region->calls);
        mt_add(&sum->duration_ns, region->duration_ns);
        mt_add(&sum->mpi_ns, region->mpi_ns);
    }
    return MT_OK;
}

static mt_status add(const mt_report *report, size_t region, const total *sum, mt_rows *rows)
{
    return MT_ROW(rows, mt_cell_region(report->job, (int32_t)region), mt_cell_count(sum->calls),
                  mt_cell_ns(sum->duration_ns), mt_cell_ns(sum->mpi_ns),
                  mt_cell_count(sum->max_rank), mt_cell_ns(sum->max_ns),
                  mt_report_per_rank(report, sum->duration_ns),
                  mt_report_share(report, sum->duration_ns),
                  mt_cell_ratio(sum->mpi_ns, (double)sum->duration_ns));
}

static mt_status fill_up_to(const mt_report *report, size_t most, mt_rows *rows)
{
    total_list totals = {0};
    mt_ranking order = {0};
    mt_status status = add_up(report->job, &totals);
    if (status == MT_OK && totals.rows)
        status = MT_RANK_BY(&totals, duration_ns, &order);
    for (size_t i = 0; i < MIN(order.count, most) && status == MT_OK; i++)
        status = add(report, order.rows[i].row, &totals.rows[order.rows[i].row], rows);
    free(order.rows);
    free(totals.rows);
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

const mt_view mt_region_totals_view = {
    .name = "region_totals",
    .description = "the program's regions, summed over ranks",
    .columns = columns,
    .fill = fill,
    .html = {.tab = 7,
             .title = "Regions",
             .about = "Summed over ranks, inner regions included.",
             .fields = html_fields,
             .order = "seconds"},
    .terminal = {terminal_fields, fill_terminal},
};
