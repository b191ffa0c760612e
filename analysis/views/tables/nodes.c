#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("node", TEXT, "the host"),
    MT_VIEW_COLUMN("ranks", COUNT, "on it"),
    MT_VIEW_COLUMN("wire_bytes_sent", BYTES, "by its interconnect, for all its jobs"),
    MT_VIEW_COLUMN("wire_bytes_received", BYTES, "by its interconnect, for all its jobs"),
    MT_VIEW_COLUMN("mpi_bytes_sent", BYTES, "point-to-point payload to other nodes"),
    MT_VIEW_COLUMN("mpi_bytes_received", BYTES, "point-to-point payload from other nodes"),
    MT_VIEW_COLUMN("energy_joules", NUMBER, "of the whole node, for all its jobs"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    MT_EACH (node, &report->job->nodes)
        if (node->ranks > 0)
            MT_TRY(MT_ROW(rows, mt_cell_text(node->name), mt_cell_count(node->ranks),
                          mt_cell_count(node->wire_sent), mt_cell_count(node->wire_received),
                          mt_cell_count(node->mpi_sent), mt_cell_count(node->mpi_received),
                          mt_cell_ratio(node->energy_uj, 1e6)));
    return MT_OK;
}

const mt_view mt_nodes_view = {
    .name = "nodes",
    .description = "bytes on the wire beside MPI's bytes, by node",
    .columns = columns,
    .fill = fill,
};
