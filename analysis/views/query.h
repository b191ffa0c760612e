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

/* The table's columns for this job, with one of no name last. The caller frees the rows. */
mt_status mt_query_columns(const mt_report *report, const mt_view *table, mt_view_columns *columns);

/* Why the job has nothing for the table, or NULL. */
const char *mt_query_absence(const mt_job *job, const mt_view *table);

#endif
