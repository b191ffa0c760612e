#include "render/terminal/views.h"

#include <assert.h>

#include "words/words.h"

enum { BAR_WIDTH = 24, LABEL_WIDTH = 15 };

static mt_short_text in_unit(double value, mt_unit unit)
{
    mt_short_text number;
    switch (unit) {
    case MT_UNIT_SECONDS:
        return mt_words_ns(value);
    case MT_UNIT_BYTES:
        return mt_words_bytes(value);
    case MT_UNIT_RATE:
        snprintf(number.text, sizeof number.text, "%.40s/s", mt_words_bytes(value).text);
        return number;
    case MT_UNIT_COUNT:
        return mt_words_count(value);
    case MT_UNIT_SHARE:
        return mt_words_percent(value);
    case MT_UNIT_NUMBER:
        snprintf(number.text, sizeof number.text, "%.2f", fmin(value, 1e20));
        return number;
    default:
        snprintf(number.text, sizeof number.text, "%s%.0f", unit == MT_UNIT_RANK ? "rank " : "",
                 fmin(value, 1e20));
        return number;
    }
}

/* The cell's own text, or one made in the buffer. */
static const char *text_of(const mt_cell *cell, mt_style style, mt_phrase *buffer)
{
    double value = mt_cell_number(cell);
    if (cell->form == MT_CELL_TEXT)
        return cell->text;
    if (isnan(value) || (value == 0 && style == MT_STYLE_IF_ANY))
        return "-";
    mt_short_text number = in_unit(fabs(value), cell->unit);
    snprintf(buffer->text, sizeof buffer->text, "%s%s%s",
             cell->is_estimate && *number.text != '<' ? "~" : "",
             value < 0                      ? "-"
             : value > 0 && cell->is_change ? "+"
                                            : "",
             number.text);
    return buffer->text;
}

static size_t bar_length(const mt_cell *share)
{
    return (size_t)fmin(fmax(round(BAR_WIDTH * mt_cell_number(share)), 0), BAR_WIDTH);
}

static void put_field(mt_terminal *out, const mt_field *field, const mt_view_column *columns,
                      const mt_cell *cells)
{
    mt_cell cell = cells[mt_view_column_find(columns, field->column)];
    mt_cell detail =
        field->detail ? cells[mt_view_column_find(columns, field->detail)] : mt_cell_text("");
    mt_phrase buffers[2] = {{""}, {""}};
    if (field->style == MT_STYLE_BAR) {
        memset(buffers->text, '.', bar_length(&detail));
        memset(buffers->text, '#', bar_length(&cell));
        mt_grid_cell(out, "%s", buffers->text);
        return;
    }
    const char *text = text_of(&cell, field->style, &buffers[0]);
    const char *more = text_of(&detail, field->style, &buffers[1]);
    if (*more)
        mt_grid_cell(out, "%s (%.20s)", text, more);
    else
        mt_grid_cell(out, "%s", text);
}

static mt_status take_row(mt_rows *rows, const mt_cell *cells)
{
    const mt_terminal_table *table = (mt_terminal_table *)rows;
    for (const mt_field *field = table->fields; field->heading; field++)
        put_field(table->out, field, rows->columns, cells);
    return MT_OK;
}

void mt_terminal_table_begin(mt_terminal_table *table, mt_terminal *out,
                             const mt_view_column *columns, const mt_field *fields)
{
    *table = (mt_terminal_table){{columns, true, take_row}, out, fields, ""};
    mt_grid_begin(out, table->alignment);
    for (size_t i = 0; fields[i].heading; i++) {
        assert(i < MT_MAX_GRID_COLUMNS);
        mt_unit unit = columns[mt_view_column_find(columns, fields[i].column)].unit;
        bool is_left = i == 0 || unit == MT_UNIT_TEXT || unit == MT_UNIT_CODE ||
                       fields[i].style == MT_STYLE_BAR;
        table->alignment[i] = is_left ? 'l' : 'r';
        mt_grid_cell(out, "%s", fields[i].heading);
    }
}

static void take_line(mt_lines *lines, const char *label, const char *text)
{
    const mt_terminal_lines *self = (mt_terminal_lines *)lines;
    mt_short_text margin;
    if (self->style == MT_LINES_ALIGNED)
        snprintf(margin.text, sizeof margin.text, "%-*s", LABEL_WIDTH, label);
    else
        snprintf(margin.text, sizeof margin.text, "%s%s", label, *label ? ": " : "");
    (self->style == MT_LINES_BOLD ? mt_terminal_headline : mt_terminal_text)(self->out, margin.text,
                                                                             "%s", text);
}

mt_terminal_lines mt_terminal_lines_begin(mt_terminal *out, mt_lines_style style)
{
    return (mt_terminal_lines){{take_line}, out, style};
}
