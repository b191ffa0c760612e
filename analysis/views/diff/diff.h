/* The sentences and tables that compare runs with the first of them. */
#ifndef MT_VIEWS_DIFF_DIFF_H
#define MT_VIEWS_DIFF_DIFF_H

#include "views/diff/changes.h"
#include "views/lines.h"
#include "views/report.h"
#include "views/rows.h"

typedef struct {
    const char *name;
    mt_job job;
    mt_report report; /* of that job */
} mt_diff_run;

/* How much longer the wall time became, as a ratio: 0.05 is 5%. NAN if it is not known. */
double mt_diff_slowdown(const mt_job *before, const mt_job *after);

void mt_diff_verdict(const mt_diff_run *before, const mt_diff_run *after, mt_lines *lines);

/* A sentence on the code that holds much of the change in wall time, if some does. */
mt_status mt_diff_explain(const mt_job *const jobs[2], mt_lines *lines);

/* A row for each run. Scaling is of use only if the runs differ in their number of ranks. */
extern const mt_view_column mt_diff_run_columns[];
extern const mt_field mt_diff_run_fields[], mt_diff_scaling_fields[];
mt_status mt_diff_runs_fill(const mt_diff_run *runs, size_t count, mt_rows *rows);
bool mt_diff_scales(const mt_diff_run *runs, size_t count);

/* The tables of changes between two runs. The last has no fields. */
typedef struct {
    const mt_field *fields;
    mt_changes_find *find;
    double least_share; /* a change below this share of the run is left out */
} mt_diff_table;

extern const mt_diff_table mt_diff_tables[];
extern const mt_view_column mt_diff_change_columns[];

/* The `top` largest: what rose most comes first, and what fell most last. */
mt_status mt_diff_changes_fill(const mt_diff_table *table, const mt_job *const jobs[2], size_t top,
                               mt_rows *rows);

#endif
