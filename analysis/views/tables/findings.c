#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("kind", CODE, "the kind of finding"),
    MT_VIEW_COLUMN("rank", RANK, "the rank at fault"),
    MT_VIEW_COLUMN("gain_seconds", SECONDS, "the most wall time that a fix could save"),
    MT_VIEW_COLUMN("headline", TEXT, "what is wrong"),
    MT_VIEW_COLUMN("evidence", TEXT, "the figures that show it"),
    MT_VIEW_COLUMN("place", TEXT, "where in the source or the machine"),
    MT_VIEW_COLUMN("advice", TEXT, "what to try"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    for (size_t i = 0; i < report->findings.count; i++) {
        const mt_finding *finding = &report->findings.rows[i];
        MT_TRY(MT_ROW(rows, mt_cell_text(finding->kind), mt_cell_count(finding->rank),
                      mt_cell_ns(finding->gain_ns), mt_cell_text(finding->headline),
                      mt_cell_text(finding->evidence), mt_cell_text(finding->place),
                      mt_cell_text(finding->advice)));
    }
    return MT_OK;
}

const mt_view mt_findings_view = {
    .name = "findings",
    .description = "what the report opens with",
    .columns = columns,
    .fill = fill,
    .needs_diagnosis = true,
    .html = {.is_drawn = true},
};
