#include "render/text/sheet.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"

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
        fputc_unlocked(*text, stream);
    }
    if (quoted)
        fputc('"', stream);
}

static mt_status put_json(FILE *stream, char *text)
{
    mt_text_mend(text);
    json_t *string = json_string(text);
    if (!string)
        return mt_fail_memory();
    json_dumpf(string, stream, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(string);
    return MT_OK;
}

static mt_status put_text(const mt_sheet *sheet, const char *text)
{
    char *copy = strdup(text);
    if (!copy)
        return mt_fail_memory();
    mt_status status = MT_OK;
    if (sheet->format == MT_SHEET_CSV)
        put_csv(sheet->stream, copy);
    else
        status = put_json(sheet->stream, copy);
    free(copy);
    return status;
}

/* A column may be named after an event, and so by the trace. */
static mt_status put_name(const mt_sheet *sheet, const char *name)
{
    if (name[strspn(name, "abcdefghijklmnopqrstuvwxyz_")])
        return put_text(sheet, name);
    fprintf(sheet->stream, sheet->format == MT_SHEET_JSON ? "\"%s\"" : "%s", name);
    return MT_OK;
}

static mt_status put_cell(const mt_sheet *sheet, const mt_cell *cell)
{
    if (cell->form == MT_CELL_TEXT && *cell->text)
        return put_text(sheet, cell->text);
    if (cell->form == MT_CELL_INTEGER)
        fprintf(sheet->stream, "%" PRId64, cell->integer);
    else if (cell->form == MT_CELL_REAL)
        fprintf(sheet->stream, "%.12g", cell->real);
    else if (cell->form == MT_CELL_NS)
        fprintf(sheet->stream, "%s%" PRId64 ".%09" PRId64, cell->integer < 0 ? "-" : "",
                labs(cell->integer / MT_NS_PER_SECOND), labs(cell->integer % MT_NS_PER_SECOND));
    else if (sheet->format == MT_SHEET_JSON)
        fputs("null", sheet->stream);
    return MT_OK;
}

static mt_status take(mt_rows *rows, const mt_cell *cells)
{
    mt_sheet *sheet = (mt_sheet *)rows;
    bool is_json = sheet->format == MT_SHEET_JSON;
    const char *before = !is_json ? "" : sheet->has_rows ? ",\n {" : "\n {";
    for (const mt_view_column *column = rows->columns; column->name; column++) {
        if (column->is_for_readers)
            continue;
        fputs(before, sheet->stream);
        if (is_json) {
            MT_TRY(put_name(sheet, column->name));
            fputs(": ", sheet->stream);
        }
        MT_TRY(put_cell(sheet, &cells[column - rows->columns]));
        before = is_json ? ", " : ",";
    }
    fputc(is_json ? '}' : '\n', sheet->stream);
    sheet->has_rows = true;
    return ferror(sheet->stream) ? mt_fail(MT_ERR_SYSTEM, "cannot write the output: %m") : MT_OK;
}

mt_sheet mt_sheet_begin(FILE *stream, mt_sheet_format format, const mt_view_column *columns)
{
    mt_sheet sheet = {{.columns = columns, .take = take}, stream, format, false};
    for (const mt_view_column *column = columns; column->name && format == MT_SHEET_CSV; column++) {
        char name[512];
        if (column->is_for_readers)
            continue;
        if (column > columns)
            fputc(',', stream);
        snprintf(name, sizeof name, "%s", column->name);
        put_csv(stream, name);
    }
    fputc(format == MT_SHEET_CSV ? '\n' : '[', stream);
    return sheet;
}

void mt_sheet_end(const mt_sheet *sheet)
{
    if (sheet->format == MT_SHEET_JSON)
        fputs(sheet->has_rows ? "\n]\n" : "]\n", sheet->stream);
}
