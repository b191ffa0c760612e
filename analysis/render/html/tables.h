/* The sortable tables. */
#ifndef MT_RENDER_HTML_TABLES_H
#define MT_RENDER_HTML_TABLES_H

#include "render/html/json.h"

/* A table with more than `most_rows` keeps those that come first in its order. */
json_t *mt_html_tables(const mt_report *report, size_t most_rows);

#endif
