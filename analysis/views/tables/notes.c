#include "model/store.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("kind", CODE,
                   "gap: totals are partial; timeline_gap: only waits and the like are; or remark"),
    MT_VIEW_COLUMN("text", TEXT, "the note"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    MT_EACH (note, &report->notes)
        MT_TRY(
            MT_ROW(rows, mt_cell_text(mt_note_kind_names[note->kind]), mt_cell_text(note->text)));
    return MT_OK;
}

const mt_view mt_notes_view = {
    .name = "notes",
    .description = "what is missing or went wrong",
    .columns = columns,
    .fill = fill,
    .html = {.is_drawn = true},
};
