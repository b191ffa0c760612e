#include "render/terminal/report.h"

#include "render/terminal/views.h"
#include "views/headlines.h"
#include "views/view.h"

static void print_notes(mt_terminal *out, const mt_report *report, bool remarks)
{
    const char *label = remarks ? "Note: " : "Partial: ";
    size_t shown = 0, most = 2 * report->top;
    MT_EACH (note, &report->notes) {
        if ((note->kind == MT_NOTE_REMARK) != remarks)
            continue;
        if (shown == 0 && (remarks || report->findings.of_ending > 0))
            mt_terminal_gap(out);
        if (shown++ < most)
            mt_terminal_text(out, label, "%s", note->text);
    }
    if (shown > most)
        mt_terminal_text(out, label, "and %zu more; see the table 'notes' of 'mpitally query'",
                         shown - most);
}

static void print_findings(mt_terminal *out, const mt_report *report, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        const mt_finding *finding = &report->findings.rows[i];
        const char number[] = {(char)('1' + i), '.', ' ', '\0'};
        mt_terminal_gap(out);
        mt_terminal_headline(out, number, "%s", finding->headline);
        if (*finding->evidence)
            mt_terminal_text(out, "   ", "%s", finding->evidence);
        if (*finding->place)
            mt_terminal_text(out, "   Where: ", "%s", finding->place);
        if (finding->gain_ns != MT_ABSENT)
            mt_terminal_text(out, "   Gain:  ", "%s", mt_headline_gain(report, finding).text);
        mt_terminal_text(out, "   Try:   ", "%s", finding->advice);
    }
}

static mt_status print_table(mt_terminal *out, const mt_report *report, const mt_view *table)
{
    mt_terminal_table drawn;
    mt_terminal_table_begin(&drawn, out, table->columns, table->terminal.fields);
    MT_TRY(table->terminal.fill(report, &drawn.rows));
    mt_grid_end(out);
    mt_terminal_lines remarks = mt_terminal_lines_begin(out, MT_LINES_PLAIN);
    if (table->remarks)
        table->remarks(report, &remarks.lines);
    return MT_OK;
}

static mt_status print_tables(mt_terminal *out, const mt_report *report, bool of_ending)
{
    for (const mt_view *const *table = mt_views; *table; table++)
        if ((*table)->terminal.fields && (*table)->is_of_ending == of_ending)
            MT_TRY(print_table(out, report, *table));
    return MT_OK;
}

static mt_status print_all(mt_terminal *out, const mt_report *report)
{
    const mt_findings *findings = &report->findings;
    mt_terminal_headline(out, "", "%s", mt_headline_title(report).text);
    print_findings(out, report, 0, findings->of_ending);
    print_notes(out, report, false);
    MT_TRY(print_tables(out, report, true));
    print_findings(out, report, findings->of_ending, findings->count);
    mt_terminal_gap(out);
    if (findings->count == 0)
        mt_terminal_text(out, "", "%s", mt_headline_no_findings(report));
    if (*findings->outline)
        mt_terminal_text(out, "", "%s", findings->outline);
    mt_terminal_gap(out);
    mt_terminal_lines headlines = mt_terminal_lines_begin(out, MT_LINES_ALIGNED);
    mt_headlines_of_efficiency(report, &headlines.lines);
    mt_headlines(report, &headlines.lines);
    MT_TRY(print_tables(out, report, false));
    print_notes(out, report, true);
    return MT_OK;
}

mt_status mt_terminal_report(FILE *stream, const mt_report *report)
{
    mt_terminal out = mt_terminal_begin(stream);
    mt_status status = print_all(&out, report);
    mt_status ended = mt_terminal_end(&out);
    return status == MT_OK ? ended : status;
}
