/* Text for a terminal: wrapped paragraphs and aligned tables. All that passes through here is
 * defused, so names from a trace can be given as they are. */
#ifndef MT_RENDER_TERMINAL_TERMINAL_H
#define MT_RENDER_TERMINAL_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

#include "base/array.h"
#include "base/pool.h"

enum { MT_MAX_GRID_COLUMNS = 12 };

typedef struct {
    FILE *stream;
    size_t width;
    bool styled;
    bool short_of_memory;
    bool is_after_gap;
    /* The table being filled. */
    const char *alignment;
    MT_ARRAY(const char *) cells;
    mt_text_pool *texts;
} mt_terminal;

mt_terminal mt_terminal_begin(FILE *stream);
mt_status mt_terminal_end(mt_terminal *out);

/* The label stands before the first line, and the others are indented as far. */
void mt_terminal_text(mt_terminal *out, const char *label, const char *format, ...) MT_PRINTF(3);
void mt_terminal_headline(mt_terminal *out, const char *label, const char *format, ...)
    MT_PRINTF(3);
void mt_terminal_gap(mt_terminal *out); /* an empty line, unless one has just been */

/* A table has a letter for each column: 'l'eft or 'r'ight. Its first row is the heading. Where the
 * terminal is too narrow, the widest left columns are shortened. */
void mt_grid_begin(mt_terminal *out, const char *alignment);

void mt_grid_cell(mt_terminal *out, const char *format, ...) MT_PRINTF(2);

/* Prints it after an empty line, without the columns that have only "" or "-" below the heading.
 * A table with no rows is not printed. */
void mt_grid_end(mt_terminal *out);

#endif
