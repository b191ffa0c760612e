#include "views/figures.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("key", CODE, "the figure's name"),
    MT_VIEW_COLUMN("value", VARIES, "its value"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    const mt_figures figures = mt_figures_of(report);
    for (const mt_figure *figure = figures.rows; figure->key; figure++)
        if (!figure->is_for_readers)
            MT_TRY(MT_ROW(rows, mt_cell_text(figure->key), figure->value));
    return MT_OK;
}

const mt_view mt_summary_view = {
    .name = "summary",
    .description = "the job's totals and efficiencies",
    .columns = columns,
    .fill = fill,
    .needs_timeline = true,
    .html = {.is_drawn = true},
};
