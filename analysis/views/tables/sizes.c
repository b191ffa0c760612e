#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("min_bytes", BYTES, "the least size of the class: 0, or a power of two"),
    MT_VIEW_COLUMN("max_bytes", BYTES, "its greatest size"),
    MT_VIEW_COLUMN("messages", COUNT, "point-to-point messages sent"),
    MT_VIEW_COLUMN("bytes", BYTES, "in those messages"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    MT_EACH (size, &report->job->sizes) {
        int64_t max_bytes = size->min_bytes > 0 ? mt_plus(size->min_bytes, size->min_bytes - 1) : 0;
        MT_TRY(MT_ROW(rows, mt_cell_count(size->min_bytes), mt_cell_count(max_bytes),
                      mt_cell_count(size->messages), mt_cell_count(size->bytes)));
    }
    return MT_OK;
}

const mt_view mt_sizes_view = {
    .name = "sizes",
    .description = "messages by size",
    .columns = columns,
    .fill = fill,
    .html = {.is_drawn = true},
};
