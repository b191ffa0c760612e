#include "render/html/charts.h"

#include "views/charts/charts.h"

static json_t *matrix(const mt_report *report, bool by_node)
{
    const mt_job *job = report->job;
    int64_t count = by_node ? (int64_t)job->nodes.count : job->info.ranks;
    int64_t size = mt_chart_group_size(count);
    json_t *names = json_array();
    for (int64_t node = 0; by_node && node < count; node += size)
        mt_json_push(&names, mt_json_text(job->nodes.rows[node].name));
    return json_pack("{sI sI so so}", "count", (json_int_t)count, "group", (json_int_t)size,
                     "cells",
                     mt_json_flat(report, by_node ? &mt_node_matrix_chart : &mt_rank_matrix_chart),
                     "names", names);
}

json_t *mt_html_charts(const mt_report *report)
{
    return json_pack("{s{sI so} so so so}", "ranks",                                          //
                     "group", (json_int_t)mt_chart_group_size(report->job->info.ranks),       //
                     "bars", mt_json_flat(report, &mt_rank_times_chart),                      //
                     "rankMatrix", matrix(report, false), "nodeMatrix", matrix(report, true), //
                     "sizes", mt_json_flat_named(report, "sizes"));
}
