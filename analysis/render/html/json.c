#include "render/html/json.h"

#include "base/text.h"
#include "views/query.h"

json_t *mt_json_text(const char *text)
{
    static const char more[] = "…";
    enum { MAX_BYTES = 2000 };
    char copy[MAX_BYTES + sizeof more];
    size_t length = strnlen(text, MAX_BYTES);
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    memcpy(copy, text, length);
    memcpy(copy + length, more, sizeof more);
    if (!text[length])
        copy[length] = '\0';
    mt_text_defuse(copy);
    return json_string(copy);
}

json_t *mt_json_cell(const mt_cell *cell)
{
    switch (cell->form) {
    case MT_CELL_ABSENT:
        return json_null();
    case MT_CELL_TEXT:
        return mt_json_text(cell->text);
    case MT_CELL_REAL:
        return json_real(cell->real);
    default:
        return json_integer(cell->integer);
    }
}

void mt_json_push(json_t **array, json_t *value)
{
    if (json_array_append_new(*array, value) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

void mt_json_push_numbers(json_t **array, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        mt_json_push(array, json_integer(numbers[i]));
}

static mt_status take_row(mt_rows *rows, const mt_cell *cells)
{
    mt_json_rows *self = (mt_json_rows *)rows;
    for (size_t i = 0; rows->columns[i].name; i++)
        mt_json_push(&self->values, mt_json_cell(&cells[i]));
    return self->values ? MT_OK : mt_fail_memory();
}

mt_json_rows mt_json_rows_begin(const mt_view_column *columns)
{
    return (mt_json_rows){{columns, true, take_row}, json_array()};
}

json_t *mt_json_rows_end(mt_json_rows *collected, mt_status status)
{
    if (status == MT_OK)
        return collected->values;
    json_decref(collected->values);
    return NULL;
}

json_t *mt_json_flat(const mt_report *report, const mt_view *table)
{
    mt_json_rows collected = mt_json_rows_begin(table->columns);
    return mt_json_rows_end(&collected, table->fill(report, &collected.rows));
}

json_t *mt_json_flat_named(const mt_report *report, const char *name)
{
    const mt_view *table;
    return mt_query_find(name, &table) == MT_OK ? mt_json_flat(report, table) : NULL;
}

static void take_line(mt_lines *lines, const char *label, const char *text)
{
    mt_json_push(&((mt_json_line_list *)lines)->list, json_pack("[so]", label, mt_json_text(text)));
}

mt_json_line_list mt_json_no_lines(void)
{
    return (mt_json_line_list){{take_line}, json_array()};
}

json_t *mt_json_lines(const mt_report *report, void (*tell)(const mt_report *, mt_lines *))
{
    mt_json_line_list collected = mt_json_no_lines();
    if (tell)
        tell(report, &collected.lines);
    return collected.list;
}
