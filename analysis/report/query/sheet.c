#include "report/query/sheet.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"

mt_sheet mt_sheet_begin(FILE *stream, mt_sheet_format format, const char *columns)
{
    if (format == MT_SHEET_CSV)
        fprintf(stream, "%s\n", columns);
    else
        fputc('[', stream);
    return (mt_sheet){.stream = stream, .format = format, .columns = columns, .next = columns};
}

mt_status mt_sheet_end(mt_sheet *sheet)
{
    if (sheet->format == MT_SHEET_JSON)
        fputs(sheet->rows ? "\n]\n" : "]\n", sheet->stream);
    return sheet->short_of_memory ? mt_fail_memory() : MT_OK;
}

static void open_cell(mt_sheet *sheet)
{
    if (sheet->format == MT_SHEET_CSV)
        return;
    if (sheet->next == sheet->columns)
        fputs(sheet->rows ? ",\n {" : "\n {", sheet->stream);
    fprintf(sheet->stream, "\"%.*s\": ", (int)strcspn(sheet->next, ","), sheet->next);
}

static void close_cell(mt_sheet *sheet)
{
    const char *comma = strchr(sheet->next, ',');
    if (sheet->format == MT_SHEET_CSV)
        fputc(comma ? ',' : '\n', sheet->stream);
    else
        fputs(comma ? ", " : "}", sheet->stream);
    sheet->next = comma ? comma + 1 : sheet->columns;
    sheet->rows += !comma;
}

void mt_cell_absent(mt_sheet *sheet)
{
    open_cell(sheet);
    if (sheet->format == MT_SHEET_JSON)
        fputs("null", sheet->stream);
    close_cell(sheet);
}

/* CSV goes to terminals and spreadsheets, so neither may take a name for a command. */
static void put_csv(FILE *stream, char *text)
{
    mt_text_defuse(text);
    char first = text[strspn(text, " ")];
    bool quoted = strpbrk(text, ",\";") || *text == ' ';
    if (quoted)
        fputc('"', stream);
    if (first && strchr("=+-@", first))
        fputc('\'', stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    if (quoted)
        fputc('"', stream);
}

static bool put_json(FILE *stream, char *text)
{
    mt_text_mend(text);
    json_t *string = json_string(text);
    if (string)
        json_dumpf(string, stream, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(string);
    return string != NULL;
}

void mt_cell_text(mt_sheet *sheet, const char *text)
{
    char *copy = *text ? strdup(text) : NULL;
    if (!copy) {
        sheet->short_of_memory |= *text != '\0';
        mt_cell_absent(sheet);
        return;
    }
    open_cell(sheet);
    if (sheet->format == MT_SHEET_CSV)
        put_csv(sheet->stream, copy);
    else if (!put_json(sheet->stream, copy))
        sheet->short_of_memory = true;
    close_cell(sheet);
    free(copy);
}

void mt_cell_integer(mt_sheet *sheet, int64_t value)
{
    open_cell(sheet);
    fprintf(sheet->stream, "%" PRId64, value);
    close_cell(sheet);
}

void mt_cell_count(mt_sheet *sheet, int64_t count)
{
    if (count < 0)
        mt_cell_absent(sheet);
    else
        mt_cell_integer(sheet, count);
}

void mt_cell_flag(mt_sheet *sheet, bool flag)
{
    mt_cell_integer(sheet, flag);
}

void mt_cell_real(mt_sheet *sheet, double value)
{
    if (!isfinite(value)) {
        mt_cell_absent(sheet);
        return;
    }
    open_cell(sheet);
    fprintf(sheet->stream, "%.12g", value);
    close_cell(sheet);
}

void mt_cell_signed_seconds(mt_sheet *sheet, int64_t ns)
{
    open_cell(sheet);
    fprintf(sheet->stream, "%s%" PRId64 ".%09" PRId64, ns < 0 ? "-" : "",
            labs(ns / MT_NS_PER_SECOND), labs(ns % MT_NS_PER_SECOND));
    close_cell(sheet);
}

void mt_cell_seconds(mt_sheet *sheet, int64_t ns)
{
    if (ns < 0)
        mt_cell_absent(sheet);
    else
        mt_cell_signed_seconds(sheet, ns);
}
