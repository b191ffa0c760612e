/* Text for a terminal: wrapped paragraphs and aligned tables. All that passes through here is
 * defused, so names from a trace can be given as they are. */
#ifndef MT_TERMINAL_PAGE_H
#define MT_TERMINAL_PAGE_H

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
    /* The table being filled. */
    const char *alignment;
    MT_ARRAY(const char *) cells;
    mt_text_pool *texts;
} mt_page;

mt_page mt_page_begin(FILE *stream);
mt_status mt_page_end(mt_page *page);

/* The label stands before the first line, and the others are indented as far. */
void mt_page_text(mt_page *page, const char *label, const char *format, ...) MT_PRINTF(3);
void mt_page_headline(mt_page *page, const char *label, const char *format, ...) MT_PRINTF(3);
void mt_page_gap(mt_page *page);

/* A table has a letter for each column: 'l'eft or 'r'ight. Its first row is the heading. Where the
 * page is too narrow, the widest left column is shortened. */
void mt_grid_begin(mt_page *page, const char *alignment);

void mt_grid_cell(mt_page *page, const char *format, ...) MT_PRINTF(2);

/* Adds a cell for each text. */
#define MT_GRID_CELLS(page, ...) mt_grid_cells(page, (const char *const[]){__VA_ARGS__, NULL})
void mt_grid_cells(mt_page *page, const char *const *texts);

/* Prints it after an empty line, without the columns that have only "" or "-" below the heading.
 * A table with no rows is not printed. */
void mt_grid_end(mt_page *page);

#endif
