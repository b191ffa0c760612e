#include "views/charts/timeline.h"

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
    int32_t members[MT_MAX_LANES] = {0};
    MT_EACH (rank, &report->job->ranks)
        members[MIN(rank->rank / MAX(totals->ranks_per_lane, 1), MT_MAX_LANES - 1)]++;
    MT_EACH (bin, &timeline->bins) {
        int64_t lane = MIN((bin - timeline->bins.rows) / totals->bins, MT_MAX_LANES - 1);
        /* What a thinned timeline keeps of a bin may be too little to see. */
        double kept_ns = (double)bin->compute_ns + bin->mpi_ns + bin->wait_ns;
        double percent_ns = totals->left_out_ns > 0
                                ? MAX(kept_ns, 1) / 100
                                : MAX(members[lane], 1) * (totals->bin_ns / 100.0);
        /* Rounding the running sum keeps the three from passing 100. */
        int64_t compute = llround(bin->compute_ns / percent_ns);
        int64_t busy = llround(((double)bin->compute_ns + bin->mpi_ns) / percent_ns);
        int64_t all = llround(kept_ns / percent_ns);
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
    MT_VIEW_COLUMN("tag", ID, "its tag"),
    {0},
};

/* A stride would fall into step with a program's loop and keep only some of its channels. */
static bool is_sampled(uint64_t row, double share)
{
    return (double)(row * UINT64_C(0x9e3779b97f4a7c15) >> 11) < ldexp(share, 53);
}

typedef struct {
    int64_t row;
    mt_message_row message;
} arrow;

typedef struct {
    mt_row_walk walk;
    const mt_focus *focus;
    mt_span span;
    size_t most;
    double share;
    int64_t total;
    MT_ARRAY(arrow) kept;
} arrow_sample;

static void thin_out(arrow_sample *sample)
{
    size_t count = 0;
    sample->share *= 0.75;
    MT_EACH (at, &sample->kept)
        if (is_sampled(at->row, sample->share))
            sample->kept.rows[count++] = *at;
    sample->kept.count = count;
}

static mt_status take_message(mt_row_walk *walk, const void *row)
{
    arrow_sample *sample = (arrow_sample *)walk;
    const mt_message_row *message = row;
    const mt_focus *focus = sample->focus;
    walk->is_done = message->receiver > focus->ranks[focus->count - 1]->rank;
    if (message->receive_ns < sample->span.from_ns || message->send_ns > sample->span.to_ns ||
        !mt_focus_has(focus, message->receiver) || !mt_focus_has(focus, message->sender))
        return MT_OK;
    sample->total++;
    if (is_sampled(walk->index, sample->share))
        MT_TRY(MT_APPEND(&sample->kept, walk->index, *message));
    if (sample->kept.count > sample->most)
        thin_out(sample);
    return MT_OK;
}

static mt_status fill_arrows(arrow_sample *sample, mt_file *file, mt_rows *rows)
{
    if (sample->focus->count && mt_file_has(file, mt_message_schema.name))
        MT_TRY(mt_row_walk_run(&sample->walk, file, &mt_message_schema));
    MT_EACH (kept, &sample->kept) {
        const mt_message_row *at = &kept->message;
        MT_TRY(MT_ROW(rows, mt_cell_count(at->sender), mt_cell_count(at->send_thread),
                      mt_cell_count(at->receiver), mt_cell_count(at->receive_thread),
                      mt_cell_moment(at->send_ns),
                      mt_cell_moment(mt_minus(at->receive_ns, at->send_ns)),
                      mt_cell_count(at->bytes), mt_cell_count(at->tag)));
    }
    return MT_OK;
}

mt_status mt_arrows_fill(const mt_job *job, const mt_focus *focus, mt_span span, size_t most,
                         mt_rows *rows, int64_t *total)
{
    mt_file *file;
    *total = 0;
    MT_TRY(mt_file_open(job->path, &mt_job_format, &file));
    arrow_sample sample = {{.take = take_message}, focus, span, most, .share = 1};
    mt_status status = fill_arrows(&sample, file, rows);
    *total = sample.total;
    free(sample.kept.rows);
    mt_file_close(file);
    return status;
}

static const mt_view_column step_columns[] = {
    MT_VIEW_COLUMN("iteration", ID, "the first of the row's"),
    MT_VIEW_COLUMN("steps", COUNT, "in the row"),
    MT_VIEW_COLUMN("start", SECONDS, "of the first"),
    MT_VIEW_COLUMN("duration", SECONDS, "of all"),
    MT_VIEW_COLUMN("slowest_rank", RANK, "the one that worked longest"),
    MT_VIEW_COLUMN("outlier", FLAG, "it took much longer than its neighbours"),
    MT_VIEW_COLUMN("load_balance", SHARE, "within the row"),
    {0},
};

static mt_status fill_steps(const mt_report *report, mt_rows *rows)
{
    MT_EACH (at, &report->job->timeline.iterations)
        MT_TRY(MT_ROW(rows, mt_cell_count(at->iteration), mt_cell_count(at->steps),
                      mt_cell_moment(at->start_ns), mt_cell_ns(at->duration_ns),
                      mt_cell_count(at->slowest_rank), mt_cell_flag(at->is_outlier),
                      mt_cell_real(at->load_balance)));
    return MT_OK;
}

const mt_view mt_steps_chart = {.columns = step_columns, .fill = fill_steps};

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
