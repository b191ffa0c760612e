#include "render/html/detail.h"

#include "views/charts/counts.h"
#include "views/charts/lanes.h"
#include "views/charts/timeline.h"
#include "words/words.h"

enum { CALLS = 160000, MESSAGES = 32000, COUNTS = 80000 };
enum { LEAST_RANK_CALLS = 64, LEAST_STEPS = 8, MOST_STEPS = 1024 };

typedef struct {
    const mt_detail_request *request;
    const mt_job *job;
    size_t calls_left;
    mt_labels labels;
    mt_counts counts;
    json_t *lanes, *notes;
} builder;

/* Differences are shorter to write than the times themselves. */
static json_t *list_blocks(const mt_blocks *blocks)
{
    json_t *list = json_array();
    int64_t before_ns = 0;
    MT_EACH (block, blocks) {
        int64_t span_ns = mt_minus(block->end_ns, block->start_ns);
        MT_JSON_PUSH_NUMBERS(&list, mt_minus(block->start_ns, before_ns), span_ns,
                             mt_minus(span_ns, block->inside_ns), block->count, block->what);
        before_ns = block->start_ns;
    }
    return list;
}

static json_t *list_lane(const mt_chart_trace *trace, const mt_lane *lane)
{
    json_t *threads = json_array(), *gaps = json_array();
    for (size_t i = 0; i < lane->thread_count; i++)
        mt_json_push(&threads, json_pack("{si so so so}", "thread", lane->threads[i],     //
                                         "calls", list_blocks(&lane->calls.threads[i]),   //
                                         "visits", list_blocks(&lane->visits.threads[i]), //
                                         "samples", list_blocks(&lane->samples.threads[i])));
    MT_EACH (gap, &trace->profile.gaps)
        MT_JSON_PUSH_NUMBERS(&gaps, mt_job_time_ns(trace->clock, gap->start_ns),
                             mt_job_time_ns(trace->clock, gap->end_ns));
    return json_pack("{si sI sI so so sb sI sI}", "rank", trace->profile.info.rank,         //
                     "start", (json_int_t)lane->start_ns, "end", (json_int_t)lane->end_ns,  //
                     "threads", threads, "gaps", gaps, "hidesThreads", lane->hides_threads, //
                     "resolution", (json_int_t)lane->calls.resolution_ns,                   //
                     "sampleResolution", (json_int_t)lane->samples.resolution_ns);
}

/* What a rank leaves of its share of the calls goes to the next. */
static mt_status add_rank(builder *build, const mt_job_rank *rank, size_t ranks_left)
{
    mt_chart_trace trace;
    mt_lane lane;
    MT_TRY(mt_chart_trace_open(build->job, build->request->frames, rank, &trace));
    mt_status status =
        mt_lane_make(&trace, build->request->span,
                     MAX(build->calls_left / ranks_left, LEAST_RANK_CALLS), &build->labels, &lane);
    if (status == MT_OK) {
        mt_json_push(&build->lanes, list_lane(&trace, &lane));
        build->calls_left -= MIN(MAX(lane.calls.count, 2 * lane.samples.count), build->calls_left);
        status = mt_counts_add(&build->counts, &trace);
    }
    mt_lane_free(&lane);
    mt_chart_trace_close(&trace);
    return status;
}

static void add_ranks(builder *build)
{
    const mt_focus *focus = &build->request->focus;
    if (build->job->run.files.count == 0) {
        mt_json_push(&build->notes, json_string("Single calls are not shown, since the ranks' "
                                                "traces were not beside job.h5."));
        return;
    }
    for (size_t i = 0; i < focus->count; i++)
        if (add_rank(build, focus->ranks[i], focus->count - i) != MT_OK &&
            json_array_size(build->notes) == 0)
            mt_json_push(&build->notes, mt_json_text(mt_error_text()));
    if (mt_counts_finish(&build->counts, build->job) != MT_OK)
        mt_json_push(&build->notes, mt_json_text(mt_error_text()));
}

static json_t *list_labels(const mt_labels *labels, mt_html_code *code)
{
    json_t *names = json_array(), *list = json_array(), *operations = json_array();
    MT_EACH (name, &labels->names)
        mt_json_push(&names, json_pack("[oo]", mt_json_text(name->text),
                                       mt_json_text(mt_words_place(code->job, name->site).text)));
    MT_EACH (at, &labels->list)
        MT_JSON_PUSH_NUMBERS(&list, at->name, mt_html_use_frame(code, at->frame), at->paths,
                             at->last_operation, at->operations);
    MT_EACH (at, &labels->operations)
        MT_JSON_PUSH_NUMBERS(&operations, at->before, at->kind, at->part, at->peer, at->tag,
                             at->bytes_sent, at->bytes_received, at->comm);
    return json_pack("{so so so}", "names", names, "list", list, "operations", operations);
}

static json_t *list_counts(const builder *build)
{
    json_t *list = json_array();
    MT_EACH (series, &build->counts.series) {
        json_t *values = json_array();
        for (size_t step = 0; step < build->counts.steps; step++) {
            mt_cell value = mt_cell_real(mt_counts_value(&build->counts, build->job, series, step));
            mt_json_push(&values, mt_json_cell(&value));
        }
        mt_json_push(&list, json_pack("{si si so}", "event", series->event, "owner", series->owner,
                                      "values", values));
    }
    return list;
}

static json_t *list_messages(builder *build)
{
    const mt_detail_request *request = build->request;
    int64_t total;
    mt_json_rows arrows = mt_json_rows_begin(mt_arrow_columns);
    if (mt_arrows_fill(build->job, &request->focus, request->span, MESSAGES >> request->halvings,
                       &arrows.rows, &total) != MT_OK)
        mt_json_push(&build->notes, mt_json_text(mt_error_text()));
    return json_pack("{sI so}", "total", (json_int_t)total, "rows", arrows.values);
}

static size_t count_steps(const mt_detail_request *request, const mt_job *job)
{
    size_t series = 1;
    MT_EACH (event, &job->events)
        if (event->max > 0)
            series += MIN((size_t)event->holders, request->focus.count);
    return MIN(MAX((size_t)(COUNTS >> request->halvings) / series, LEAST_STEPS), MOST_STEPS);
}

json_t *mt_html_detail(const mt_detail_request *request, mt_html_code *code)
{
    builder build = {request,
                     code->job,
                     CALLS >> request->halvings,
                     .counts = {request->span, .steps = count_steps(request, code->job)},
                     .lanes = json_array(),
                     .notes = json_array()};
    add_ranks(&build);
    json_t *messages = list_messages(&build);
    json_t *made = json_pack("{sI sI so so so so so}", "from", (json_int_t)request->span.from_ns,
                             "to", (json_int_t)request->span.to_ns, "lanes", build.lanes, //
                             "labels", list_labels(&build.labels, code),                  //
                             "counts", list_counts(&build), "messages", messages,         //
                             "notes", build.notes);
    mt_labels_free(&build.labels);
    mt_counts_free(&build.counts);
    return made;
}
