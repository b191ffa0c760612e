#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("node", TEXT, "the host; empty for the whole job"),
    MT_VIEW_COLUMN("start_seconds", SECONDS, "when the step begins"),
    MT_VIEW_COLUMN("seconds", SECONDS, "its length"),
    MT_VIEW_COLUMN("bytes_sent", BYTES, "on the wire, interpolated between readings"),
    MT_VIEW_COLUMN("bytes_received", BYTES, "on the wire, interpolated between readings"),
    MT_VIEW_COLUMN("sent_per_second", RATE, "bytes_sent / seconds"),
    MT_VIEW_COLUMN("received_per_second", RATE, "bytes_received / seconds"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    const mt_job *job = report->job;
    MT_EACH (rate, &job->rates)
        MT_TRY(MT_ROW(
            rows, mt_cell_text(rate->node == MT_WHOLE_JOB ? "" : job->nodes.rows[rate->node].name),
            mt_cell_ns(rate->start_ns), mt_cell_ns(rate->duration_ns),
            mt_cell_count(rate->bytes_sent), mt_cell_count(rate->bytes_received),
            mt_cell_rate(rate->bytes_sent, rate->duration_ns),
            mt_cell_rate(rate->bytes_received, rate->duration_ns)));
    return MT_OK;
}

const mt_view mt_rates_view = {
    .name = "rates",
    .description = "bytes on the wire over time",
    .columns = columns,
    .fill = fill,
    .needs = MT_NEEDS_SHARED_TIME,
    .html = {.is_drawn = true},
};
