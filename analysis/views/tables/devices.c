/* The nodes' events that are not the interconnect's: file systems, GPUs and meters. */
#include "views/event_cells.h"
#include "views/view.h"

static const mt_field fields[] = {MT_EVENT_FIELDS("Device (whole node)"), {0}};

/* The headlines have the energy. */
static mt_status fill_up_to(const mt_report *report, size_t most, mt_rows *rows)
{
    size_t shown = 0;
    MT_EACH (event, &report->job->events) {
        if (!mt_event_is_of_device(event) || event->holders == 0)
            continue;
        if (event->flags & MT_EVENT_REQUESTED ||
            (event->sum > 0 && strcmp(event->unit, "uJ") != 0 && shown++ < most))
            MT_TRY(mt_event_add(report, event, rows));
    }
    return MT_OK;
}

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    return fill_up_to(report, SIZE_MAX, rows);
}

static mt_status fill_terminal(const mt_report *report, mt_rows *rows)
{
    return fill_up_to(report, report->top, rows);
}

const mt_view mt_devices_view = {
    .description = "what the nodes' file systems and GPUs counted",
    .columns = mt_event_columns,
    .fill = fill,
    .html = {.title = "Devices", .fields = fields},
    .terminal = {fields, fill_terminal},
};
