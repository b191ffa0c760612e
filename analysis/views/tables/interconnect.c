/* The nodes' events that are worth a reader's look, and the traffic that they add up to. */
#include <stdio.h>

#include "views/event_cells.h"
#include "views/view.h"
#include "words/words.h"

/* Less than this on a node is the chatter of its daemons. */
enum { CHATTER_BYTES = 100000 };

static const mt_field fields[] = {MT_EVENT_FIELDS("Interconnect (whole node)"), {0}};

static bool is_notable(const mt_job_event *event)
{
    return event->flags & MT_EVENT_REQUESTED || event->quality & ~MT_COUNT_ESTIMATED ||
           (event->sum > 0 && event->flags & (MT_EVENT_ERROR | MT_EVENT_CONGESTION));
}

static mt_status fill_up_to(const mt_report *report, size_t most, mt_rows *rows)
{
    size_t shown = 0;
    MT_EACH (event, &report->job->events) {
        if (!(event->flags & MT_EVENT_NODE) || mt_event_is_of_device(event) ||
            (event->holders == 0 && !event->quality))
            continue;
        bool is_traffic =
            event->max > CHATTER_BYTES && event->flags & (MT_EVENT_SENT | MT_EVENT_RECEIVED);
        if (is_notable(event) || (is_traffic && shown < most)) {
            MT_TRY(mt_event_add(report, event, rows));
            shown++;
        }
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

static mt_phrase describe_rates(const mt_job *job, int64_t sent)
{
    const mt_job_rate *peak = NULL;
    MT_EACH (rate, &job->rates)
        if (rate->node == MT_WHOLE_JOB && rate->bytes_sent > (peak ? peak->bytes_sent : 0))
            peak = rate;
    mt_phrase rates = {""};
    if (peak && sent > CHATTER_BYTES && job->info.wall_ns > 0)
        snprintf(
            rates.text, sizeof rates.text, " (%s/s on average, %s/s at %s)",
            mt_words_bytes(mt_cell_rate(sent, job->info.wall_ns).real).text,
            mt_words_bytes(mt_cell_rate(peak->bytes_sent, job->rates.rows->duration_ns).real).text,
            peak->start_ns ? mt_words_ns((double)peak->start_ns).text : "the start");
    return rates;
}

static void remarks(const mt_report *report, mt_lines *lines)
{
    const mt_job *job = report->job;
    int64_t sent = MT_ABSENT, received = MT_ABSENT, by_mpi = 0;
    MT_EACH (node, &job->nodes) {
        mt_add(&sent, node->wire_sent);
        mt_add(&received, node->wire_received);
        mt_add(&by_mpi, node->mpi_sent);
    }
    if (sent != MT_ABSENT || received != MT_ABSENT)
        mt_lines_add(lines, "On the wire", "%s sent%s, %s received, by all jobs on the node%s",
                     mt_words_bytes((double)sent).text, describe_rates(job, sent).text,
                     mt_words_bytes((double)received).text,
                     mt_words_plural((int64_t)job->nodes.count));
    if (job->nodes.count > 1)
        mt_lines_add(lines, "Between nodes", "%s in MPI's point-to-point messages",
                     mt_words_bytes((double)by_mpi).text);
}

const mt_view mt_interconnect_view = {
    .description = "traffic, requested events, and the error or congestion counters that rose",
    .columns = mt_event_columns,
    .fill = fill,
    .remarks = remarks,
    .html = {.tab = 10, .title = "Interconnect", .fields = fields},
    .terminal = {fields, fill_terminal},
};
