/* A table that users see. tables/NAME.c defines `const mt_view mt_NAME_view`, and its line in
 * local.mk puts it in `query`, that command's help and completion, and the HTML report. */
#ifndef MT_VIEWS_VIEW_H
#define MT_VIEWS_VIEW_H

#include "views/lines.h"
#include "views/report.h"
#include "views/rows.h"

typedef mt_status mt_fill(const mt_report *report, mt_rows *rows);

/* Whatever is left out has a default: the table's name, its description and all its columns. */
typedef struct {
    int tab; /* its place among the tabs, from 1; the tables without one are in a menu */
    const char *title, *about;
    const mt_field *fields;
    const char *order; /* the column that its rows fall by; they keep their order without one */
    bool is_drawn;     /* the page has it as a card or a chart, and does not list it */
} mt_html_layout;

/* The terminal's report has the tables that give fields, in the order of local.mk. */
typedef struct {
    const mt_field *fields;
    mt_fill *fill; /* gives the few rows that there is room for */
} mt_terminal_layout;

/* What a table is made from, beside the calls. A run may lack it. */
typedef enum {
    MT_NEEDS_NOTHING,
    MT_NEEDS_STACKS,
    MT_NEEDS_PATHS,
    MT_NEEDS_STATES,
    MT_NEEDS_FILES,
    MT_NEEDS_MEMORY,
    MT_NEEDS_LOOP,
    MT_NEEDS_WHOLE_RUN,
    MT_NEEDS_SHARED_TIME, /* one stretch for all ranks, which a region is not */
    MT_NEEDS_ALL_RANKS,   /* and that */
} mt_need;

typedef struct {
    const char *name; /* NULL if only reports have it */
    const char *description;
    const mt_view_column *columns;
    /* Appends those that depend on the job, for `query`; may be NULL. */
    mt_status (*add_columns)(const mt_report *report, mt_view_columns *columns);
    mt_fill *fill;
    void (*remarks)(const mt_report *report, mt_lines *lines); /* for below it; may be NULL */
    mt_need needs;
    bool needs_timeline, needs_diagnosis;
    bool needs_merge;  /* of the whole run, even in a window */
    bool is_of_ending; /* reports show it beside a crash or hang */
    mt_html_layout html;
    mt_terminal_layout terminal;
} mt_view;

/* Made from local.mk, in its order. It ends with NULL. */
extern const mt_view *const mt_views[];

#endif
