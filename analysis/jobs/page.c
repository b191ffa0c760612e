#include <stdlib.h>

#include "jobs/render.h"
#include "jobs/sentences.h"
#include "jobs/tables.h"
#include "render/html/document.h"
#include "render/html/json.h"

enum { MOST_ROWS = 10000, MOST_ALERTS = 5 };

extern const char mt_jobs_page_head[], mt_jobs_page_tail[];

typedef struct {
    mt_rows rows;
    const mt_field *fields;
    json_t *list;
} json_table;

static mt_status take_row(mt_rows *rows, const mt_cell *cells)
{
    json_table *table = (json_table *)rows;
    json_t *row = json_array();
    for (const mt_field *field = table->fields; field->heading; field++)
        mt_json_push(&row, mt_json_cell(&cells[mt_view_column_find(rows->columns, field->column)]));
    mt_json_push(&table->list, row);
    return table->list ? MT_OK : mt_fail_memory();
}

static json_t *list_columns(const mt_jobs_table *table)
{
    json_t *list = json_array();
    for (const mt_field *field = table->fields; field->heading; field++) {
        const mt_view_column *column =
            &table->columns[mt_view_column_find(table->columns, field->column)];
        const char *unit =
            strstr(column->name, "core_hours") ? "hours" : mt_unit_names[column->unit];
        mt_json_push(&list, json_pack("{ss ss ss ss sb}", "name", column->name, "heading",
                                      field->heading, "unit", unit, "meaning", column->meaning,
                                      "orders", !strcmp(column->name, "lost_core_hours")));
    }
    return list;
}

static json_t *list_tables(const mt_listing *listing)
{
    json_t *tables = json_array();
    for (const mt_jobs_table *table = mt_jobs_tables; table->name; table++) {
        json_table rows = {{table->columns, true, take_row}, table->fields, json_array()};
        mt_jobs_table_fill(table, listing, MOST_ROWS, &rows.rows);
        mt_json_push(&tables,
                     json_pack("{ss sn ss ss so sI so s[]}", "id", table->name, "name", "title",
                               table->title, "about", table->about, "columns", list_columns(table),
                               "total", (json_int_t)table->count(listing), "rows", rows.list,
                               "remarks"));
    }
    return tables;
}

mt_status mt_jobs_write_page(FILE *stream, const mt_listing *listing, const char *directory)
{
    mt_json_line_list lines = mt_json_no_lines();
    mt_jobs_headline(listing, &lines.lines);
    mt_jobs_alerts(listing, MOST_ALERTS, &lines.lines);
    mt_jobs_omissions(listing, &lines.lines);
    json_t *data = json_pack("{so so so}", "directory", mt_json_text(directory), "lines",
                             lines.list, "tables", list_tables(listing));
    char *text = data ? json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(12)) : NULL;
    json_decref(data);
    if (!text)
        return mt_fail_memory();
    mt_html_page_write(stream, mt_jobs_page_head, text, mt_jobs_page_tail);
    free(text);
    return MT_OK;
}
