#include "views/charts/timeline.h"

enum { BATCH_ROWS = 256 };

static const mt_view_column bin_columns[] = {
    MT_VIEW_COLUMN("compute", COUNT, "percent of the bin"),
    MT_VIEW_COLUMN("mpi", COUNT, "percent in MPI, without waiting"),
    MT_VIEW_COLUMN("wait", COUNT, "percent waiting for another rank"),
    {0},
};

static mt_status fill_bins(const mt_report *report, mt_rows *rows)
{
    const mt_timeline *timeline = &report->job->timeline;
    const mt_timeline_totals *totals = &timeline->totals;
    MT_EACH (bin, &timeline->bins) {
        int64_t first_rank = (bin - timeline->bins.rows) / totals->bins * totals->ranks_per_lane;
        double percent_ns = MIN(totals->ranks_per_lane, report->job->info.ranks - first_rank) *
                            (totals->bin_ns / 100.0);
        /* Rounding the running sum keeps the three from passing 100. */
        int64_t compute = llround(bin->compute_ns / percent_ns);
        int64_t busy = llround(((double)bin->compute_ns + bin->mpi_ns) / percent_ns);
        int64_t all = llround(((double)bin->compute_ns + bin->mpi_ns + bin->wait_ns) / percent_ns);
        MT_TRY(MT_ROW(rows, mt_cell_count(compute), mt_cell_count(busy - compute),
                      mt_cell_count(all - busy)));
    }
    return MT_OK;
}

const mt_view mt_bins_chart = {.columns = bin_columns, .fill = fill_bins};

const mt_view_column mt_arrow_columns[] = {
    MT_VIEW_COLUMN("sender", RANK, "in MPI_COMM_WORLD"),
    MT_VIEW_COLUMN("send_thread", ID, "its thread"),
    MT_VIEW_COLUMN("receiver", RANK, "in MPI_COMM_WORLD"),
    MT_VIEW_COLUMN("receive_thread", ID, "its thread"),
    MT_VIEW_COLUMN("start", SECONDS, "of the call that posted the send"),
    MT_VIEW_COLUMN("duration", SECONDS, "until the receive was complete"),
    MT_VIEW_COLUMN("bytes", BYTES, "as received"),
    {0},
};

/* A stride would fall into step with a program's loop and keep only some of its channels. */
static bool is_sampled(uint64_t row, double share)
{
    return (double)(row * UINT64_C(0x9e3779b97f4a7c15) >> 11) < ldexp(share, 53);
}

static mt_status read_messages(mt_file *file, int64_t most, mt_rows *rows, int64_t *total)
{
    mt_reader *reader;
    MT_TRY(mt_reader_open(file, &mt_message_schema,
                          "sender,receiver,send_thread,receive_thread,bytes,send_ns,receive_ns",
                          &reader));
    *total = mt_reader_rows(reader);
    double share = *total > most ? (double)most / *total : 1;
    mt_message_row batch[BATCH_ROWS];
    for (size_t first = 0, count = 1; count > 0; first += count) {
        MT_TRY(mt_reader_read(reader, batch, BATCH_ROWS, &count));
        for (const mt_message_row *at = batch; at < batch + count; at++)
            if (is_sampled(first + (at - batch), share))
                MT_TRY(MT_ROW(rows, mt_cell_count(at->sender), mt_cell_count(at->send_thread),
                              mt_cell_count(at->receiver), mt_cell_count(at->receive_thread),
                              mt_cell_moment(at->send_ns),
                              mt_cell_moment(mt_minus(at->receive_ns, at->send_ns)),
                              mt_cell_count(at->bytes)));
    }
    return MT_OK;
}

mt_status mt_arrows_fill(const mt_job *job, int64_t most, mt_rows *rows, int64_t *total)
{
    mt_file *file;
    *total = 0;
    MT_TRY(mt_file_open(job->path, &mt_job_format, &file));
    mt_status status =
        mt_file_has(file, mt_message_schema.name) ? read_messages(file, most, rows, total) : MT_OK;
    mt_file_close(file);
    return status;
}

static bool is_busier(const mt_job_node *a, const mt_job_node *b)
{
    double a_bytes = (double)a->wire_sent + a->wire_received;
    double b_bytes = (double)b->wire_sent + b->wire_received;
    return a_bytes > b_bytes || (a_bytes == b_bytes && a < b);
}

size_t mt_rate_series_choose(const mt_job *job, int32_t nodes[MT_MAX_RATE_SERIES])
{
    if (job->rates.count == 0)
        return 0;
    size_t count = 0;
    nodes[count++] = MT_WHOLE_JOB;
    for (const mt_job_node *last = NULL; job->nodes.count > 1 && count < MT_MAX_RATE_SERIES;) {
        const mt_job_node *next = NULL;
        MT_EACH (at, &job->nodes)
            if ((!last || is_busier(last, at)) && (!next || is_busier(at, next)))
                next = at;
        if (!next)
            break;
        nodes[count++] = (int32_t)(next - job->nodes.rows);
        last = next;
    }
    return count;
}

const mt_view_column mt_rate_series_columns[] = {
    MT_VIEW_COLUMN("start", SECONDS, "of a step"),
    MT_VIEW_COLUMN("duration", SECONDS, "its length"),
    MT_VIEW_COLUMN("sent", RATE, "on the wire"),
    MT_VIEW_COLUMN("received", RATE, "on the wire"),
    {0},
};

mt_status mt_rate_series_fill(const mt_job *job, int32_t node, mt_rows *rows)
{
    MT_EACH (rate, &job->rates)
        if (rate->node == node)
            MT_TRY(MT_ROW(rows, mt_cell_moment(rate->start_ns), mt_cell_moment(rate->duration_ns),
                          mt_cell_rate(rate->bytes_sent, rate->duration_ns),
                          mt_cell_rate(rate->bytes_received, rate->duration_ns)));
    return MT_OK;
}
