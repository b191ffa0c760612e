#include "render/html/timeline.h"

#include "views/call_times.h"
#include "views/charts/lanes.h"
#include "views/charts/timeline.h"

enum { COLOURED_FUNCTIONS = 5 };

static json_t *messages(const mt_job *job, int64_t most, json_t **notes)
{
    int64_t total;
    mt_json_rows arrows = mt_json_rows_begin(mt_arrow_columns);
    if (mt_arrows_fill(job, most, &arrows.rows, &total) != MT_OK)
        mt_json_push(notes, mt_json_text(mt_error_text()));
    return json_pack("{sI so}", "total", (json_int_t)total, "rows", arrows.values);
}

static json_t *rates(const mt_job *job)
{
    int32_t nodes[MT_MAX_RATE_SERIES];
    size_t count = mt_rate_series_choose(job, nodes);
    json_t *series = json_array();
    for (const int32_t *node = nodes; node < nodes + count; node++) {
        const char *name = *node == MT_WHOLE_JOB ? "all nodes" : job->nodes.rows[*node].name;
        mt_json_rows steps = mt_json_rows_begin(mt_rate_series_columns);
        mt_status status = mt_rate_series_fill(job, *node, &steps.rows);
        mt_json_push(&series, json_pack("{so so}", "name", mt_json_text(name), "steps",
                                        mt_json_rows_end(&steps, status)));
    }
    return series;
}

json_t *mt_html_timeline(const mt_report *report, int64_t most_messages, json_t **notes)
{
    const mt_job *job = report->job;
    const mt_timeline_totals *totals = &job->timeline.totals;
    if (totals->traced_ranks == 0 || totals->bins <= 0 || totals->run_ns <= 0)
        return json_null();
    return json_pack("{sI si si si sI so so sb so so}",                            //
                     "length", (json_int_t)totals->run_ns,                         //
                     "lanes", totals->lanes, "group", totals->ranks_per_lane,      //
                     "bins", totals->bins, "binWidth", (json_int_t)totals->bin_ns, //
                     "shares", mt_json_flat(report, &mt_bins_chart),               //
                     "path", mt_json_flat_named(report, "critical_segments"),      //
                     "pathSampled", totals->path_sampled,                          //
                     "messages", messages(job, most_messages, notes), "rates", rates(job));
}

/* Differences are shorter to write than the times themselves. */
static json_t *list_blocks(const mt_blocks *blocks)
{
    json_t *list = json_array();
    int64_t before_ns = 0;
    MT_EACH (block, blocks) {
        int64_t span_ns = block->end_ns - block->start_ns;
        const int64_t values[] = {block->start_ns - before_ns, span_ns, span_ns - block->inside_ns,
                                  block->count, block->label};
        for (size_t i = 0; i < MT_COUNT(values); i++)
            mt_json_push(&list, json_integer(values[i]));
        before_ns = block->start_ns;
    }
    return list;
}

static json_t *longest_functions(const mt_job *job)
{
    mt_call_times times = {0};
    json_t *names = mt_call_times_of_functions(job, true, &times) == MT_OK ? json_array() : NULL;
    for (size_t i = 0; i < times.count && json_array_size(names) < COLOURED_FUNCTIONS; i++) {
        bool is_new = true;
        for (size_t before = 0; before < i; before++)
            is_new &= times.rows[before].function != times.rows[i].function;
        if (is_new && names)
            mt_json_push(&names, mt_json_text(job->functions.rows[times.rows[i].function].name));
    }
    free(times.rows);
    return names;
}

static json_t *list_lanes(const mt_job *job, const mt_thread_lanes *lanes)
{
    json_t *list = json_array(), *labels = json_array();
    MT_EACH (lane, &lanes->list)
        mt_json_push(&list, json_pack("{si si sI sI so so}", "rank", lane->rank, "thread",
                                      lane->thread, "start", (json_int_t)lane->start_ns, "end",
                                      (json_int_t)lane->end_ns, "calls", list_blocks(&lane->calls),
                                      "visits", list_blocks(&lane->visits)));
    MT_EACH (label, &lanes->labels)
        mt_json_push(&labels, json_pack("[oo]", mt_json_text(label->name),
                                        mt_json_text(mt_words_place(job, label->site).text)));
    return json_pack("{sI so so so}", "resolution", (json_int_t)lanes->resolution_ns, "lanes", list,
                     "labels", labels, "functions", longest_functions(job));
}

json_t *mt_html_detail(const mt_job *job, int64_t most_calls, int64_t most_visits, json_t **notes)
{
    if (job->timeline.totals.traced_ranks == 0)
        return json_null();
    mt_thread_lanes lanes;
    mt_status status = mt_thread_lanes_make(job, most_calls, most_visits, &lanes);
    if (status != MT_OK)
        mt_json_push(notes, mt_json_text(mt_error_text()));
    else if (lanes.hides_threads)
        mt_json_push(notes,
                     json_sprintf("Only %d threads of a rank are shown.", MT_MAX_LANE_THREADS));
    json_t *detail = status == MT_OK ? list_lanes(job, &lanes) : json_null();
    mt_thread_lanes_free(&lanes);
    return detail;
}
