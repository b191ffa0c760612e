#include "views/code_cells.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("kind", CODE, "the kind of finding"),
    MT_VIEW_COLUMN("rank", RANK, "the rank at fault"),
    MT_VIEW_COLUMN("gain_seconds", SECONDS, "the wall time that a fix would save"),
    MT_VIEW_COLUMN("headline", TEXT, "what is wrong"),
    MT_VIEW_COLUMN("evidence", TEXT, "the figures that show it"),
    MT_VIEW_COLUMN("place", TEXT, "where in the source or the machine"),
    MT_VIEW_COLUMN("advice", TEXT, "what to try"),
    MT_VIEW_COLUMN("lost_core_seconds", SECONDS, "summed over ranks and threads"),
    MT_VIEW_COLUMN("gain_is_bound", FLAG,
                   "the gain is the most that it can be, and not a replay's"),
    MT_CODE_COLUMNS("the line to look at"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    for (size_t i = 0; i < report->findings.count; i++) {
        const mt_finding *finding = &report->findings.rows[i];
        int32_t frame = report->job->frames.count ? finding->frame : MT_NO_FRAME;
        MT_TRY(MT_ROW(rows, mt_cell_text(finding->kind), mt_cell_count(finding->rank),
                      mt_cell_ns(finding->gain_ns), mt_cell_text(finding->headline),
                      mt_cell_text(finding->evidence), mt_cell_text(finding->place),
                      mt_cell_text(finding->advice), mt_cell_ns(finding->lost_ns),
                      finding->gain_ns < 0 ? mt_cell_absent() : mt_cell_flag(finding->is_bound),
                      MT_CODE_CELLS(mt_code_line_at(report->job, frame))));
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
