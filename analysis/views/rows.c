#include "views/rows.h"

#include <assert.h>

const char *const mt_unit_names[] = {
    [MT_UNIT_VARIES] = "varies",   [MT_UNIT_TEXT] = "text",   [MT_UNIT_CODE] = "name",
    [MT_UNIT_ID] = "id",           [MT_UNIT_RANK] = "rank",   [MT_UNIT_FLAG] = "flag",
    [MT_UNIT_COUNT] = "count",     [MT_UNIT_BYTES] = "bytes", [MT_UNIT_RATE] = "bytes/s",
    [MT_UNIT_SECONDS] = "seconds", [MT_UNIT_SHARE] = "share", [MT_UNIT_NUMBER] = "number",
};

size_t mt_view_column_find(const mt_view_column *columns, const char *name)
{
    for (size_t place = 0;; place++) {
        assert(columns[place].name);
        if (strcmp(columns[place].name, name) == 0)
            return place;
    }
}

mt_status mt_rows_add(mt_rows *rows, mt_cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        assert(rows->columns[i].name);
        if (cells[i].unit == MT_UNIT_VARIES)
            cells[i].unit = rows->columns[i].unit;
    }
    assert(!rows->columns[count].name);
    return rows->take(rows, cells);
}
