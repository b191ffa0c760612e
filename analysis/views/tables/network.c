#include "views/event_cells.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("node", TEXT, "the host"),
    MT_EVENT_COLUMN,
    MT_VIEW_COLUMN("total", VARIES, "of the whole node, other jobs included"),
    MT_EVENT_UNIT_COLUMN,
    MT_EVENT_CLASS_COLUMN,
    MT_LOWER_BOUND_COLUMNS,
    MT_READERS_COLUMN("remark", TEXT, "what limits the total"),
    {0},
};

static const mt_field html_fields[] = {
    MT_FIELD("Node", "node"),   MT_FIELD("Event", "event"), MT_FIELD("Unit", "unit"),
    MT_FIELD("Total", "total"), MT_FIELD("Note", "remark"), {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    const mt_job *job = report->job;
    MT_EACH (counter, &job->network) {
        const mt_job_event *event = &job->events.rows[counter->event];
        MT_TRY(MT_ROW(rows, mt_cell_text(job->nodes.rows[counter->node].name),
                      mt_cell_text(event->name), mt_event_amount(event, counter->total),
                      mt_cell_text(event->unit), mt_event_class(event),
                      MT_LOWER_BOUND_CELLS(counter->flags),
                      mt_cell_text(mt_event_remark(event, counter->flags, counter->total))));
    }
    return MT_OK;
}

const mt_view mt_network_view = {
    .name = "network",
    .description = "interconnect events by node",
    .columns = columns,
    .fill = fill,
    .needs = MT_NEEDS_SHARED_TIME,
    .html = {.title = "Interconnect by node",
             .about = "These counters belong to the whole node, other jobs included.",
             .fields = html_fields,
             .order = "total"},
};
