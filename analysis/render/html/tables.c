#include "render/html/tables.h"

#include <ctype.h>
#include <stdio.h>

#include "base/heap.h"
#include "words/words.h"

/* The tables in the menu get this part of the rows that those with a tab may have. */
enum { MENU_DIVISOR = 10 };

typedef struct {
    size_t column;
    int64_t detail; /* a column, or MT_ABSENT */
    mt_short_text heading;
    bool is_hidden; /* it only says where on the timeline the row is */
} shown_field;

typedef struct {
    mt_rows rows;
    MT_ARRAY(shown_field) fields;
    int64_t order; /* a column, or MT_ABSENT */
    size_t most_rows;
    int64_t total;
    mt_heap kept; /* of rows in JSON; the one that would go next is first */
} listing;

/* "critical_path" reads "Critical path". */
static mt_short_text title_of(const char *name)
{
    mt_short_text title;
    snprintf(title.text, sizeof title.text, "%c%s", toupper((unsigned char)*name), name + 1);
    for (char *gap = title.text; (gap = strchr(gap, '_'));)
        *gap = ' ';
    return title;
}

/* A figure is shown with its unit, so "wait_seconds" reads "Wait". */
static mt_short_text heading_of(const mt_view_column *column)
{
    mt_short_text heading = title_of(strcmp(column->name, "seconds") ? column->name : "time");
    char *unit = strstr(heading.text, " seconds");
    if (unit)
        *unit = '\0';
    return heading;
}

/* targetOfRow in page/marks.js reads these. */
static bool tells_where(const mt_view_column *columns, const mt_view_column *column)
{
    static const char *const names[] = {"rank",      "cause_rank",    "slowest_rank", "max_rank",
                                        "only_rank", "sender",        "thread",       "function",
                                        "caller",    "place",         "place_after",  "region",
                                        "opens",     "start_seconds", "end_seconds"};
    for (size_t i = 0; i < MT_COUNT(names); i++)
        if (strcmp(column->name, names[i]) == 0)
            return true;
    return strcmp(column->name, "seconds") == 0 && column > columns &&
           strcmp(column[-1].name, "start_seconds") == 0;
}

static mt_status add_hidden_fields(listing *self, const mt_view_column *columns)
{
    for (size_t i = 0; columns[i].name; i++) {
        bool is_wanted = tells_where(columns, &columns[i]);
        MT_EACH (field, &self->fields)
            is_wanted &= field->column != i;
        if (is_wanted)
            MT_TRY(MT_APPEND(&self->fields, i, MT_ABSENT, .is_hidden = true));
    }
    return MT_OK;
}

static mt_status choose_fields(listing *self, const mt_view *table)
{
    const mt_view_column *columns = table->columns;
    for (size_t i = 0; !table->html.fields && columns[i].name; i++)
        if (!columns[i].is_for_readers)
            MT_TRY(MT_APPEND(&self->fields, i, MT_ABSENT, .heading = heading_of(&columns[i])));
    for (const mt_field *field = table->html.fields; field && field->heading; field++)
        MT_TRY(MT_APPEND(&self->fields, mt_view_column_find(columns, field->column),
                         field->detail ? (int64_t)mt_view_column_find(columns, field->detail)
                                       : MT_ABSENT,
                         .heading = title_of(*field->heading ? field->heading : field->column)));
    return add_hidden_fields(self, columns);
}

/* Most cells are a bare value. The others say what their column does not. */
static json_t *encode(const mt_cell *cell, mt_unit column_unit, const mt_cell *detail)
{
    if (isnan(mt_cell_number(cell)) || (cell->unit == column_unit && !cell->is_estimate && !detail))
        return mt_json_cell(cell);
    return json_pack("{so ss sb so}", "value", mt_json_cell(cell), "unit",
                     mt_unit_names[cell->unit], "estimate", cell->is_estimate, "detail",
                     detail ? encode(detail, MT_UNIT_VARIES, NULL) : json_null());
}

static json_t *encode_row(const listing *self, const mt_cell *cells)
{
    json_t *row = json_array();
    MT_EACH (field, &self->fields)
        mt_json_push(&row, encode(&cells[field->column], self->rows.columns[field->column].unit,
                                  field->detail == MT_ABSENT ? NULL : &cells[field->detail]));
    return row;
}

/* The bits of a double that is not negative rise with its value. */
static int64_t key_of(const listing *self, const mt_cell *cells)
{
    double value = self->order == MT_ABSENT ? 0 : mt_cell_number(&cells[self->order]);
    int64_t bits = 0;
    if (value > 0)
        memcpy(&bits, &value, sizeof bits);
    return bits;
}

static mt_status take(mt_rows *rows, const mt_cell *cells)
{
    listing *self = (listing *)rows;
    mt_heap_entry entry = {key_of(self, cells), INT64_MAX - self->total++, NULL};
    bool is_full = self->kept.count >= self->most_rows;
    if (is_full && mt_heap_precedes(&entry, self->kept.rows))
        return MT_OK;
    if (!(entry.item = encode_row(self, cells)))
        return mt_fail_memory();
    if (is_full) {
        json_decref(self->kept.rows->item);
        mt_heap_replace(&self->kept, entry);
    } else if (!mt_heap_push(&self->kept, entry)) {
        json_decref(entry.item);
        return mt_fail_memory();
    }
    return MT_OK;
}

static int by_falling_order(const void *a, const void *b)
{
    return mt_heap_precedes(a, b) - mt_heap_precedes(b, a);
}

/* It takes them from the listing. */
static json_t *list_rows(listing *self)
{
    json_t *rows = json_array();
    MT_SORT(&self->kept, by_falling_order);
    MT_EACH (entry, &self->kept)
        mt_json_push(&rows, entry->item);
    return rows;
}

static json_t *list_columns(const listing *self)
{
    json_t *list = json_array();
    MT_EACH (field, &self->fields) {
        const mt_view_column *column = &self->rows.columns[field->column];
        mt_json_push(&list,
                     json_pack("{ss ss ss ss sb sb}", "name", column->name, "heading",
                               field->heading.text, "unit", mt_unit_names[column->unit], "meaning",
                               column->meaning, "orders", (int64_t)field->column == self->order,
                               "isHidden", field->is_hidden));
    }
    return list;
}

static json_t *list_table(const mt_report *report, const mt_view *table, size_t most_rows)
{
    const mt_html_layout *layout = &table->html;
    listing self = {.rows = {table->columns, true, take},
                    .order = layout->order
                                 ? (int64_t)mt_view_column_find(table->columns, layout->order)
                                 : MT_ABSENT,
                    .most_rows = MAX(layout->tab ? most_rows : most_rows / MENU_DIVISOR, 1)};
    mt_status status = choose_fields(&self, table);
    if (status == MT_OK)
        status = table->fill(report, &self.rows);
    json_t *about = layout->about
                        ? json_string(layout->about)
                        : json_sprintf("%c%s.", toupper((unsigned char)*table->description),
                                       table->description + 1);
    json_t *made = json_pack("{ss? ss so si sb so sI so so}", "name", table->name,                //
                             "title", layout->title ? layout->title : title_of(table->name).text, //
                             "about", about, "tab", layout->tab, "ofEnding", table->is_of_ending, //
                             "columns", status == MT_OK ? list_columns(&self) : NULL,             //
                             "total", (json_int_t)self.total, "rows", list_rows(&self),           //
                             "remarks", mt_json_lines(report, table->remarks));
    free(self.fields.rows);
    free(self.kept.rows);
    return made;
}

json_t *mt_html_tables(const mt_report *report, size_t most_rows)
{
    json_t *tables = json_array();
    for (const mt_view *const *table = mt_views; *table; table++)
        if (!(*table)->html.is_drawn)
            mt_json_push(&tables, list_table(report, *table, most_rows));
    return tables;
}
