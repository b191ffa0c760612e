#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("rank", RANK, "the rank that waited"),
    MT_VIEW_COLUMN("kind", CODE, "the kind of wait"),
    MT_VIEW_COLUMN("cause_rank", RANK, "where the chain of waits began, if that is known"),
    MT_VIEW_COLUMN("seconds", SECONDS, "of waiting"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    MT_EACH (wait, &report->job->timeline.waits)
        MT_TRY(MT_ROW(rows, mt_cell_count(wait->rank), mt_cell_text(mt_wait_kind_names[wait->kind]),
                      mt_cell_count(wait->cause_rank), mt_cell_ns(wait->wait_ns)));
    return MT_OK;
}

const mt_view mt_waits_view = {
    .name = "waits",
    .description = "who waited, and because of whom",
    .columns = columns,
    .fill = fill,
    .needs_timeline = true,
    .html = {.order = "seconds"},
};
