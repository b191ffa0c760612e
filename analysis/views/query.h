/* The tables by name, and what they say of themselves. */
#ifndef MT_VIEWS_QUERY_H
#define MT_VIEWS_QUERY_H

#include "views/view.h"

/* Takes any letter case. If there is none, the error names the nearest. */
mt_status mt_query_find(const char *name, const mt_view **table);

/* A row for each column that `query` gives of a table, or of every table if that is NULL, and for
 * each key of the summary. */
extern const mt_view_column mt_description_columns[];
mt_status mt_query_describe(const mt_view *table, mt_rows *rows);

#endif
