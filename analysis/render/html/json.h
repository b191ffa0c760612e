/* Views as JSON, for the page's data; page/data.js gives its shape. A builder returns NULL if it
 * fails, which json_pack passes on. */
#ifndef MT_RENDER_HTML_JSON_H
#define MT_RENDER_HTML_JSON_H

#include <jansson.h>

#include "views/view.h"

/* Cut to a length that can be read, and free of control characters and broken UTF-8. */
json_t *mt_json_text(const char *text);

/* Its value alone: a text, a number, or null if it is absent. */
json_t *mt_json_cell(const mt_cell *cell);

/* Takes the value. If that fails, *array becomes NULL. */
void mt_json_push(json_t **array, json_t *value);

/* MT_JSON_PUSH_NUMBERS(&array, start_ns, count) */
#define MT_JSON_PUSH_NUMBERS(array, ...)                                                           \
    mt_json_push_numbers(array, (int64_t[]){__VA_ARGS__}, MT_COUNT(((int64_t[]){__VA_ARGS__})))
void mt_json_push_numbers(json_t **array, const int64_t *numbers, size_t count);

/* Collects rows in one flat array of their values. */
typedef struct {
    mt_rows rows; /* for the view to fill */
    json_t *values;
} mt_json_rows;

mt_json_rows mt_json_rows_begin(const mt_view_column *columns);
json_t *mt_json_rows_end(mt_json_rows *collected, mt_status status);
json_t *mt_json_flat(const mt_report *report, const mt_view *table);

/* The same for one of the tables of `query`. */
json_t *mt_json_flat_named(const mt_report *report, const char *name);

/* What is told to `lines` goes into `list`, as [[label, text], ...]. */
typedef struct {
    mt_lines lines;
    json_t *list;
} mt_json_line_list;
mt_json_line_list mt_json_no_lines(void);

/* That list of what `tell` says, which may be NULL. */
json_t *mt_json_lines(const mt_report *report, void (*tell)(const mt_report *, mt_lines *));

#endif
