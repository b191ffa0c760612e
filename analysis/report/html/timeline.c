/* What job.h5 has for the timeline: bins, the critical path, messages and interconnect rates. */
#include <math.h>

#include "report/html/data.h"

enum { MAX_RATE_NODES = 16, BATCH_ROWS = 256 };

static json_t *bin_percentages(const mt_job *job)
{
    const mt_timeline_totals *totals = &job->timeline.totals;
    json_t *shares = json_array();
    for (size_t i = 0; i < job->timeline.bins.count; i++) {
        const mt_bin_row *bin = &job->timeline.bins.rows[i];
        int64_t first_rank = (int64_t)i / totals->bins * totals->ranks_per_lane;
        double percent_ns =
            MIN(totals->ranks_per_lane, job->info.ranks - first_rank) * (totals->bin_ns / 100.0);
        /* Rounding the running sum keeps the three from passing 100. */
        int64_t compute = llround(bin->compute_ns / percent_ns);
        int64_t busy = llround(((double)bin->compute_ns + bin->mpi_ns) / percent_ns);
        int64_t all = llround(((double)bin->compute_ns + bin->mpi_ns + bin->wait_ns) / percent_ns);
        MT_JSON_PUSH(&shares, compute, busy - compute, all - busy);
    }
    return shares;
}

/* A stride would fall into step with a program's loop and keep only some of its channels. */
static bool is_sampled(uint64_t row, double share)
{
    return (double)(row * UINT64_C(0x9e3779b97f4a7c15) >> 11) < ldexp(share, 53);
}

static mt_status read_messages(mt_file *file, int64_t budget, json_t **rows, int64_t *total)
{
    mt_reader *reader;
    MT_TRY(mt_reader_open(file, &mt_message_schema,
                          "sender,receiver,send_thread,receive_thread,bytes,send_ns,receive_ns",
                          &reader));
    *total = mt_reader_rows(reader);
    double share = *total > budget ? (double)budget / *total : 1;
    mt_message_row batch[BATCH_ROWS];
    for (size_t first = 0, count = 1; count > 0; first += count) {
        MT_TRY(mt_reader_read(reader, batch, BATCH_ROWS, &count));
        for (const mt_message_row *at = batch; at < batch + count; at++)
            if (is_sampled(first + (at - batch), share))
                MT_JSON_PUSH(rows, at->sender, at->send_thread, at->receiver, at->receive_thread,
                             at->send_ns, at->receive_ns - at->send_ns, at->bytes);
    }
    return MT_OK;
}

static json_t *messages(const mt_job *job, int64_t budget, json_t **notes)
{
    json_t *rows = json_array();
    int64_t total = 0;
    mt_file *file;
    mt_status status = mt_file_open(job->path, &mt_job_format, &file);
    if (status == MT_OK && mt_file_has(file, mt_message_schema.name))
        status = read_messages(file, budget, &rows, &total);
    if (status != MT_OK)
        mt_json_push(notes, mt_json_text(mt_error_text()));
    mt_file_close(file);
    return json_pack("{sI so}", "total", (json_int_t)total, "rows", rows);
}

static json_t *rate_series(const mt_job *job, int32_t node)
{
    json_t *steps = json_array();
    for (size_t i = 0; i < job->rates.count; i++) {
        const mt_job_rate *rate = &job->rates.rows[i];
        if (rate->node == node)
            MT_JSON_PUSH(&steps, rate->start_ns, rate->duration_ns, rate->bytes_sent,
                         rate->bytes_received);
    }
    const char *name = node == MT_WHOLE_JOB ? "all nodes" : job->nodes.rows[node].name;
    return json_pack("{so so}", "name", mt_json_text(name), "steps", steps);
}

static bool is_busier(const mt_job_node *a, const mt_job_node *b)
{
    double a_bytes = (double)a->wire_sent + a->wire_received;
    double b_bytes = (double)b->wire_sent + b->wire_received;
    return a_bytes > b_bytes || (a_bytes == b_bytes && a < b);
}

/* The whole job's, then the busiest nodes'. */
static json_t *rates(const mt_job *job)
{
    json_t *series = json_array();
    if (job->rates.count > 0)
        mt_json_push(&series, rate_series(job, MT_WHOLE_JOB));
    const mt_job_node *last = NULL, *nodes = job->nodes.rows;
    for (int i = 0; job->rates.count > 0 && job->nodes.count > 1 && i < MAX_RATE_NODES; i++) {
        const mt_job_node *next = NULL;
        for (const mt_job_node *at = nodes; at < nodes + job->nodes.count; at++)
            if ((!last || is_busier(last, at)) && (!next || is_busier(at, next)))
                next = at;
        if (!next)
            break;
        mt_json_push(&series, rate_series(job, next - nodes));
        last = next;
    }
    return series;
}

json_t *mt_html_timeline(const mt_job *job, const mt_html_budget *budget, json_t **notes)
{
    const mt_timeline *timeline = &job->timeline;
    const mt_timeline_totals *totals = &timeline->totals;
    if (totals->traced_ranks == 0 || totals->bins <= 0 || totals->run_ns <= 0)
        return json_null();
    json_t *path = json_array();
    for (size_t i = 0; i < timeline->path.count; i++) {
        const mt_path_row *segment = &timeline->path.rows[i];
        MT_JSON_PUSH(&path, segment->rank, segment->start_ns, segment->end_ns);
    }
    return json_pack("{sI si si si sI so so sb so so}",                            //
                     "length", (json_int_t)totals->run_ns,                         //
                     "lanes", totals->lanes, "group", totals->ranks_per_lane,      //
                     "bins", totals->bins, "binWidth", (json_int_t)totals->bin_ns, //
                     "shares", bin_percentages(job),                               //
                     "path", path, "pathSampled", totals->path_sampled,            //
                     "messages", messages(job, budget->messages, notes), "rates", rates(job));
}
