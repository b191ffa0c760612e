#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("kind", CODE, "the cause, as a kind of finding"),
    MT_VIEW_COLUMN("core_seconds", SECONDS, "lost to it, summed over ranks and threads"),
    MT_VIEW_COLUMN("share", SHARE, "of all core time"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    MT_EACH (loss, &report->findings.losses)
        MT_TRY(MT_ROW(rows, mt_cell_text(loss->kind), mt_cell_ns(loss->lost_ns),
                      mt_cell_ratio(loss->lost_ns, (double)report->findings.core_ns)));
    return MT_OK;
}

const mt_view mt_losses_view = {
    .name = "losses",
    .description = "all core time that was not useful, by cause",
    .columns = columns,
    .fill = fill,
    .needs_timeline = true,
    .html = {.order = "core_seconds"},
};
