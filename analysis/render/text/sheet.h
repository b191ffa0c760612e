/* Streams a table for scripts, as CSV or JSON. */
#ifndef MT_RENDER_TEXT_SHEET_H
#define MT_RENDER_TEXT_SHEET_H

#include <stdio.h>

#include "views/rows.h"

typedef enum { MT_SHEET_CSV, MT_SHEET_JSON } mt_sheet_format;

typedef struct {
    mt_rows rows; /* for the view to fill */
    FILE *stream;
    mt_sheet_format format;
    bool has_rows;
} mt_sheet;

mt_sheet mt_sheet_begin(FILE *stream, mt_sheet_format format, const mt_view_column *columns);
void mt_sheet_end(const mt_sheet *sheet);

#endif
