/* Draws a view's rows and lines on a terminal. */
#ifndef MT_RENDER_TERMINAL_VIEWS_H
#define MT_RENDER_TERMINAL_VIEWS_H

#include "render/terminal/terminal.h"
#include "views/lines.h"
#include "views/rows.h"

typedef struct {
    mt_rows rows; /* for the view to fill */
    mt_terminal *out;
    const mt_field *fields;
    char alignment[MT_MAX_GRID_COLUMNS + 1];
} mt_terminal_table;

/* mt_grid_end prints it. */
void mt_terminal_table_begin(mt_terminal_table *table, mt_terminal *out,
                             const mt_view_column *columns, const mt_field *fields);

typedef enum {
    MT_LINES_PLAIN, /* "Label: text" */
    MT_LINES_ALIGNED,
    MT_LINES_BOLD,
} mt_lines_style;

typedef struct {
    mt_lines lines; /* for the view to fill */
    mt_terminal *out;
    mt_lines_style style;
} mt_terminal_lines;

mt_terminal_lines mt_terminal_lines_begin(mt_terminal *out, mt_lines_style style);

#endif
