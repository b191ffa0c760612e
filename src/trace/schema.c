#include "trace/schema.h"

#include <math.h>

size_t mt_type_size(mt_type type)
{
    static const size_t sizes[] = {
        [MT_TYPE_U8] = 1,   [MT_TYPE_U16] = 2,
        [MT_TYPE_I32] = 4,  [MT_TYPE_U32] = 4,
        [MT_TYPE_I64] = 8,  [MT_TYPE_U64] = 8,
        [MT_TYPE_REAL] = 8, [MT_TYPE_TEXT] = sizeof(const char *),
    };
    return sizes[type];
}

int64_t mt_column_integer(const mt_column *column, const void *row)
{
    const void *field = (const char *)row + column->offset;
    switch (column->type) {
    case MT_TYPE_U8:
        return *(const uint8_t *)field;
    case MT_TYPE_U16:
        return *(const uint16_t *)field;
    case MT_TYPE_I32:
        return *(const int32_t *)field;
    case MT_TYPE_U32:
        return *(const uint32_t *)field;
    case MT_TYPE_I64:
    case MT_TYPE_U64:
        return *(const int64_t *)field;
    default:
        return 0;
    }
}

const char *mt_column_text(const mt_column *column, const void *row)
{
    if (column->type == MT_TYPE_TEXT) {
        const char *text = *(const char *const *)((const char *)row + column->offset);
        return text ? text : "";
    }
    int64_t value = mt_column_integer(column, row);
    for (int64_t i = 0; column->names && column->names[i]; i++)
        if (i == value)
            return column->names[i];
    return NULL;
}

void mt_column_default(const mt_column *column, void *row)
{
    void *field = (char *)row + column->offset;
    switch (column->type) {
    case MT_TYPE_U8:
        *(uint8_t *)field = (uint8_t)column->fallback;
        break;
    case MT_TYPE_U16:
        *(uint16_t *)field = (uint16_t)column->fallback;
        break;
    case MT_TYPE_I32:
    case MT_TYPE_U32:
        *(uint32_t *)field = (uint32_t)column->fallback;
        break;
    case MT_TYPE_I64:
    case MT_TYPE_U64:
        *(int64_t *)field = column->fallback;
        break;
    case MT_TYPE_REAL:
        *(double *)field = NAN;
        break;
    case MT_TYPE_TEXT:
        *(const char **)field = "";
        break;
    }
}
