#include <stdio.h>

#include "views/event_cells.h"
#include "views/view.h"
#include "words/words.h"

static const mt_field fields[] = {MT_EVENT_FIELDS("Counter"), {0}};

/* Readers find the nodes' events in the table of the interconnect, and the absent ones below. */
static mt_status fill(const mt_report *report, mt_rows *rows)
{
    MT_EACH (event, &report->job->events)
        if (!rows->for_readers || (event->holders > 0 && !(event->flags & MT_EVENT_NODE)))
            MT_TRY(mt_event_add(report, event, rows));
    return MT_OK;
}

/* Neighbours that are absent for one reason share a line. */
static void tell_absent(const mt_job *job, mt_lines *lines)
{
    mt_phrase names = {""};
    size_t used = 0;
    MT_EACH (event, &job->events) {
        if (!*event->absent)
            continue;
        used += (size_t)snprintf(names.text + used, sizeof names.text - used, "%s%.130s",
                                 used ? ", " : "", event->name);
        const mt_job_event *next = event + 1;
        if (next < job->events.rows + job->events.count && used < sizeof names.text / 2 &&
            strcmp(next->absent, event->absent) == 0 && !next->holders == !event->holders)
            continue;
        mt_lines_add(lines, "Not counted", "%s%s: %s", names.text,
                     event->holders ? " on some ranks" : "", event->absent);
        used = 0;
    }
}

static void remarks(const mt_report *report, mt_lines *lines)
{
    double per_cycle = mt_rank_metrics_ipc(report->metrics.rows, report->metrics.count);
    if (!isnan(per_cycle))
        mt_lines_add(lines, "", "%.2f instructions per cycle", per_cycle);
    tell_absent(report->job, lines);
}

const mt_view mt_events_view = {
    .name = "events",
    .description = "each event's sum, mean and extremes, or why it is absent",
    .columns = mt_event_columns,
    .fill = fill,
    .remarks = remarks,
    .html = {.tab = 9,
             .title = "Counters",
             .about = "Summed over each rank's threads. ~ marks a split that was made by time.",
             .fields = fields},
    .terminal = {fields, fill},
};
