#include "render/html/charts.h"

#include "views/charts/timeline.h"

enum { PAIRS = 80000, RANKS = 65536 };

static json_t *matrix(const mt_report *report, bool by_node)
{
    const mt_job *job = report->job;
    int64_t count = by_node ? (int64_t)job->nodes.count : job->info.ranks;
    return json_pack("{sI sI so}", "count", (json_int_t)count,        //
                     "group", (json_int_t)mt_chart_group_size(count), //
                     "cells",
                     mt_json_flat(report, by_node ? &mt_node_matrix_chart : &mt_rank_matrix_chart));
}

json_t *mt_html_pairs(const mt_job *job, mt_square square, int halvings)
{
    int64_t total;
    mt_json_rows pairs = mt_json_rows_begin(mt_rank_matrix_chart.columns);
    mt_status status = mt_pairs_fill(job, square, PAIRS >> halvings, &pairs.rows, &total);
    return json_pack("{sI so}", "total", (json_int_t)total, "cells",
                     mt_json_rows_end(&pairs, status));
}

json_t *mt_html_charts(const mt_report *report, int halvings)
{
    const mt_job *job = report->job;
    int64_t group = mt_chart_group_size(job->info.ranks);
    /* Finding any rank is worth more than most else, so this goes late. */
    bool lists_ranks = job->ranks.count <= (size_t)RANKS >> halvings / 4;
    return json_pack("{s{sI so so} so so so so so}", "ranks", "group", (json_int_t)group, //
                     "bars", mt_json_flat(report, &mt_rank_times_chart),                  //
                     "each",
                     lists_ranks ? mt_json_flat(report, &mt_each_rank_chart) : json_array(),  //
                     "rankMatrix", matrix(report, false), "nodeMatrix", matrix(report, true), //
                     "pairs",
                     group > 1 ? mt_html_pairs(job, (mt_square){.size = job->info.ranks}, halvings)
                               : json_null(),                      //
                     "sizes", mt_json_flat_named(report, "sizes"), //
                     "steps", mt_json_flat(report, &mt_steps_chart));
}

static json_t *list_words(const char *const *words)
{
    json_t *list = json_array();
    for (; *words; words++)
        mt_json_push(&list, json_string(*words));
    return list;
}

json_t *mt_html_names(const mt_report *report)
{
    const mt_job *job = report->job;
    json_t *nodes = json_array(), *functions = json_array(), *events = json_array();
    MT_EACH (node, &job->nodes)
        mt_json_push(&nodes, mt_json_text(node->name));
    MT_EACH (function, &job->functions)
        mt_json_push(&functions, mt_json_text(function->name));
    MT_EACH (event, &job->events)
        mt_json_push(&events, json_pack("{so so sb sb}", "name", mt_json_text(event->name), //
                                        "unit", mt_json_text(event->unit),                  //
                                        "isOfNode", (event->flags & MT_EVENT_NODE) != 0,    //
                                        "isLevel", (event->flags & MT_EVENT_GAUGE) != 0));
    return json_pack("{so so so so so}", "nodes", nodes, "functions", functions, "events", events,
                     "states", list_words(mt_doing_names), "operations",
                     list_words(mt_op_kind_names));
}
