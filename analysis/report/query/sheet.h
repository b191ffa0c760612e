/* Streams a table as CSV or JSON, a cell at a time. A row ends with its last column. */
#ifndef MT_QUERY_SHEET_H
#define MT_QUERY_SHEET_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

typedef enum { MT_SHEET_CSV, MT_SHEET_JSON } mt_sheet_format;

typedef struct {
    FILE *stream;
    mt_sheet_format format;
    const char *columns; /* names with commas between */
    const char *next;    /* the coming cell's name, within `columns` */
    int64_t rows;
    bool short_of_memory;
} mt_sheet;

mt_sheet mt_sheet_begin(FILE *stream, mt_sheet_format format, const char *columns);
mt_status mt_sheet_end(mt_sheet *sheet);

/* An empty field in CSV and null in JSON, as is each value marked so below. */
void mt_cell_absent(mt_sheet *sheet);
void mt_cell_text(mt_sheet *sheet, const char *text); /* "" is absent */
void mt_cell_integer(mt_sheet *sheet, int64_t value);
void mt_cell_count(mt_sheet *sheet, int64_t count); /* negative is absent */
void mt_cell_flag(mt_sheet *sheet, bool flag);
void mt_cell_real(mt_sheet *sheet, double value);  /* NAN is absent */
void mt_cell_seconds(mt_sheet *sheet, int64_t ns); /* negative is absent */
void mt_cell_signed_seconds(mt_sheet *sheet, int64_t ns);

#endif
