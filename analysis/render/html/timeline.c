#include "render/html/timeline.h"

#include "model/hotspots.h"
#include "views/call_times.h"
#include "views/charts/timeline.h"

enum { COLOURED_FUNCTIONS = 5 };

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

static json_t *hottest_routines(const mt_job *job)
{
    mt_hotspots hottest = {0};
    const mt_hotspot_filter filter = {MT_ABSENT, MT_ABSENT, MT_STATES_BUSY, .to_own_code = true};
    json_t *list = mt_hotspots_make(job, filter, &hottest) == MT_OK ? json_array() : NULL;
    for (size_t i = 0; i < MIN(hottest.count, COLOURED_FUNCTIONS) && hottest.rows[i].self_ns; i++)
        mt_json_push(&list, mt_json_text(job->routines.rows[hottest.rows[i].routine].name));
    free(hottest.rows);
    return list;
}

json_t *mt_html_timeline(const mt_report *report)
{
    const mt_job *job = report->job;
    const mt_timeline_totals *totals = &job->timeline.totals;
    if (totals->traced_ranks == 0 || totals->bins <= 0 || totals->run_ns <= 0)
        return json_null();
    mt_span span = mt_chart_span(job);
    return json_pack("{sI sI si si si sI sI so so sb so so so}",                     //
                     "from", (json_int_t)span.from_ns, "to", (json_int_t)span.to_ns, //
                     "lanes", totals->lanes, "group", totals->ranks_per_lane,        //
                     "bins", totals->bins, "binWidth", (json_int_t)totals->bin_ns,   //
                     "leftOut", (json_int_t)totals->left_out_ns,                     //
                     "shares", mt_json_flat(report, &mt_bins_chart),                 //
                     "path", mt_json_flat_named(report, "critical_segments"),        //
                     "pathSampled", totals->path_sampled, "rates", rates(job),       //
                     "functions", longest_functions(job), "routines", hottest_routines(job));
}
