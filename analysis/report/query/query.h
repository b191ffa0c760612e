/* The tables of `mpitally query`, which docs/query.md describes. */
#ifndef MT_QUERY_QUERY_H
#define MT_QUERY_QUERY_H

#include "model/job.h"
#include "report/query/sheet.h"

typedef struct {
    const char *name, *description;
    const char *columns;
    mt_status (*print)(mt_sheet *sheet, const mt_job *job);
} mt_query;

/* Each group ends with a query that has no name. */
typedef struct {
    const mt_query *queries;
    bool needs_timeline;
} mt_query_group;

extern const mt_query mt_time_queries[], mt_counter_queries[], mt_timeline_queries[];

enum { MT_QUERY_GROUPS = 3 };
extern const mt_query_group mt_query_groups[MT_QUERY_GROUPS];

/* Takes any letter case. If there is none, the error names the nearest. */
mt_status mt_query_find(const char *name, const mt_query **query, const mt_query_group **group);

mt_status mt_query_print(const mt_query *query, const mt_job *job, mt_sheet_format format,
                         FILE *stream);

/* Four cells: function, caller, file and line. The site may be MT_ABSENT. */
void mt_cells_site(mt_sheet *sheet, const mt_job *job, int32_t site);

#endif
