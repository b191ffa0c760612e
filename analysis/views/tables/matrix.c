#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("sender", RANK, "where the data came from"),
    MT_VIEW_COLUMN("receiver", RANK, "where it went"),
    MT_VIEW_COLUMN("messages", COUNT, "point-to-point"),
    MT_VIEW_COLUMN("bytes", BYTES, "in those messages"),
    MT_VIEW_COLUMN("rma_messages", COUNT,
                   "the sender's puts and accumulates, and the receiver's gets"),
    MT_VIEW_COLUMN("rma_bytes", BYTES, "in those one-sided transfers"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    MT_EACH (pair, &report->job->matrix)
        MT_TRY(MT_ROW(rows, mt_cell_count(pair->sender), mt_cell_count(pair->receiver),
                      mt_cell_count(pair->messages), mt_cell_count(pair->bytes),
                      mt_cell_count(pair->rma_messages), mt_cell_count(pair->rma_bytes)));
    return MT_OK;
}

const mt_view mt_matrix_view = {
    .name = "matrix",
    .description = "point-to-point and one-sided traffic by pair of ranks",
    .columns = columns,
    .fill = fill,
    .html = {.order = "bytes"},
};
