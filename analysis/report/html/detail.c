/* What the rank traces add to the timeline: each thread's calls, and its outermost regions. Past
 * the budget, neighbours that fit within `resolution_ns` become one block. */

#include "model/index.h"
#include "report/html/data.h"
#include "trace/rank_file.h"

enum { MAX_THREADS = 8 /* of a rank */, BATCH_ROWS = 256, UNFINISHED = -1 /* as a count */ };

typedef struct {
    int64_t start_ns, end_ns, inside_ns, count;
    int64_t longest_ns;
    int32_t label; /* the longest one's site or region */
} block;

typedef struct {
    json_t *rows;
    block open; /* none if its count is 0 */
    int64_t last_start_ns;
} block_list;

typedef struct {
    int32_t thread;
    block_list calls, visits;
} lane;

typedef struct {
    const mt_job *job;
    int64_t call_resolution_ns, visit_resolution_ns;
    int64_t calls, visits, lane_count; /* in the traces */
    bool hides_threads;
    json_t *lanes, *labels;
    mt_index *index; /* of the labels */
    /* Of the rank in hand. */
    mt_profile profile;
    const mt_node_clock *clock;
    lane threads[MAX_THREADS];
    size_t thread_count;
} builder;

static void close_block(block_list *list)
{
    const block *open = &list->open;
    if (open->count == 0)
        return;
    int64_t span_ns = open->end_ns - open->start_ns;
    MT_JSON_PUSH(&list->rows, open->start_ns - list->last_start_ns, span_ns,
                 span_ns - open->inside_ns, open->count, open->label);
    list->last_start_ns = open->start_ns;
    list->open.count = 0;
}

static void add_block(block_list *list, int64_t resolution_ns, block next)
{
    block *open = &list->open;
    if (open->count == 0 || next.end_ns - open->start_ns >= resolution_ns) {
        close_block(list);
        *open = next;
        open->longest_ns = next.inside_ns;
        return;
    }
    open->end_ns = next.end_ns;
    open->inside_ns += next.inside_ns;
    open->count += next.count;
    if (next.inside_ns > open->longest_ns) {
        open->longest_ns = next.inside_ns;
        open->label = next.label;
    }
}

static block make_block(const builder *build, int64_t start_ns, int64_t inside_ns, int64_t gap_ns,
                        int64_t count, int32_t label)
{
    int64_t job_ns = mt_job_time_ns(build->clock, start_ns);
    return (block){job_ns, job_ns + inside_ns + gap_ns, inside_ns, count, .label = label};
}

static lane *lane_of(builder *build, int32_t thread)
{
    for (size_t i = 0; i < build->thread_count; i++)
        if (build->threads[i].thread == thread)
            return &build->threads[i];
    return NULL;
}

static void choose_threads(builder *build)
{
    build->thread_count = 0;
    for (size_t i = 0; i < build->profile.threads.count; i++) {
        if (build->profile.threads.rows[i].role != MT_THREAD_CALLER)
            continue;
        if (build->thread_count == MAX_THREADS)
            build->hides_threads = true;
        else
            build->threads[build->thread_count++] = (lane){.thread = i};
    }
}

static mt_status read_calls(builder *build, mt_file *file)
{
    mt_reader *reader;
    mt_call_row batch[BATCH_ROWS];
    MT_TRY(mt_reader_open(file, &mt_rank_streams[MT_STREAM_CALLS], NULL, &reader));
    for (size_t count = 1; count > 0;) {
        MT_TRY(mt_reader_read(reader, batch, BATCH_ROWS, &count));
        for (const mt_call_row *at = batch; at < batch + count; at++) {
            lane *to = lane_of(build, at->thread);
            if (to)
                add_block(&to->calls, build->call_resolution_ns,
                          make_block(build, at->start_ns, at->duration_ns, at->gap_ns,
                                     at->polls > 0 ? at->polls : 1, at->site));
        }
    }
    MT_EACH (at, &build->profile.pending) {
        lane *to = lane_of(build, at->thread);
        if (to && at->polls == 0 && to->calls.open.count != UNFINISHED)
            add_block(&to->calls, INT64_MIN,
                      make_block(build, at->start_ns, at->duration_ns, 0, UNFINISHED, at->site));
    }
    return MT_OK;
}

static mt_status read_visits(builder *build, mt_file *file)
{
    mt_reader *reader;
    mt_visit_row batch[BATCH_ROWS];
    MT_TRY(mt_reader_open(file, &mt_rank_streams[MT_STREAM_VISITS], NULL, &reader));
    for (size_t count = 1; count > 0;) {
        MT_TRY(mt_reader_read(reader, batch, BATCH_ROWS, &count));
        for (const mt_visit_row *at = batch; at < batch + count; at++) {
            lane *to = at->depth == 0 ? lane_of(build, at->thread) : NULL;
            if (to)
                add_block(&to->visits, build->visit_resolution_ns,
                          make_block(build, at->start_ns, at->duration_ns, 0, 1, at->region));
        }
    }
    return MT_OK;
}

enum { BLOCK_FIELDS = 5 };

/* Turns each block's label from a row of the rank's table into a row of build->labels. */
static json_t *name_labels(builder *build, block_list *list, bool are_calls)
{
    const mt_job *job = build->job;
    close_block(list);
    for (size_t i = BLOCK_FIELDS - 1; i < json_array_size(list->rows); i += BLOCK_FIELDS) {
        json_t *label = json_array_get(list->rows, i);
        int32_t row = json_integer_value(label);
        int32_t site = are_calls ? mt_job_site_of(job, build->profile.info.rank, row) : MT_ABSENT;
        const char *name = are_calls ? build->profile.sites.rows[row].function
                                     : build->profile.regions.rows[row].name;
        size_t key;
        if (mt_index_find(&build->index, &key, "%d" MT_AND "%s", site, name) != MT_OK) {
            json_decref(list->rows);
            return NULL;
        }
        if (key == json_array_size(build->labels))
            mt_json_push(&build->labels,
                         json_pack("[oo]", mt_json_text(name), mt_json_place(job, site)));
        json_integer_set(label, key);
    }
    return list->rows;
}

static mt_status add_lanes(builder *build, mt_file *file)
{
    const mt_rank_info *info = &build->profile.info;
    for (lane *at = build->threads; at < build->threads + build->thread_count; at++) {
        at->calls.rows = json_array();
        at->visits.rows = json_array();
    }
    mt_status status = read_calls(build, file);
    if (status == MT_OK)
        status = read_visits(build, file);
    int64_t end_ns = info->timeline_end_ns >= 0 ? info->timeline_end_ns : info->end_ns;
    for (lane *at = build->threads; at < build->threads + build->thread_count; at++)
        mt_json_push(&build->lanes,
                     json_pack("{si si sI sI so so}", "rank", info->rank, "thread", at->thread, //
                               "start", (json_int_t)mt_job_time_ns(build->clock, info->start_ns),
                               "end", (json_int_t)mt_job_time_ns(build->clock, end_ns), //
                               "calls", name_labels(build, &at->calls, true),           //
                               "visits", name_labels(build, &at->visits, false)));
    return status;
}

static mt_status count_rows(builder *build, mt_file *file)
{
    int64_t calls, visits;
    MT_TRY(mt_file_rows(file, mt_rank_streams[MT_STREAM_CALLS].name, &calls));
    MT_TRY(mt_file_rows(file, mt_rank_streams[MT_STREAM_VISITS].name, &visits));
    build->calls += calls;
    build->visits += visits;
    build->lane_count += build->thread_count;
    return MT_OK;
}

static mt_status for_each_trace(builder *build, mt_status (*visit)(builder *, mt_file *))
{
    const mt_job *job = build->job;
    MT_EACH (at, &job->ranks) {
        char path[PATH_MAX];
        mt_file *file;
        mt_run_trace_path(&job->run, at->rank, path);
        MT_TRY(mt_rank_open(path, &file, &build->profile));
        mt_status status = mt_rank_read_tables(file, &build->profile);
        build->clock = &job->timeline.clocks.rows[at->node];
        choose_threads(build);
        if (status == MT_OK)
            status = visit(build, file);
        mt_file_close(file);
        mt_profile_free(&build->profile);
        MT_TRY(status);
    }
    return MT_OK;
}

/* Any two neighbouring blocks span at least the resolution, which bounds their number. */
static int64_t resolution_ns(const builder *build, int64_t rows, int64_t budget)
{
    return rows <= budget
               ? 0
               : 2.0 * build->job->timeline.totals.run_ns * build->lane_count / budget + 1;
}

/* Why there are no calls to show, or NULL. */
static const char *build_lanes(builder *build, const mt_html_budget *budget)
{
    const mt_timeline_totals *totals = &build->job->timeline.totals;
    if (build->job->run.files.count == 0)
        return "Single calls are not shown, since the ranks' traces were not beside job.h5.";
    if (totals->ranks_per_lane > 1)
        return "Single calls are not shown for so many ranks; mpitally export --ranks has them.";
    if (for_each_trace(build, count_rows) != MT_OK)
        return mt_error_text();
    build->call_resolution_ns = resolution_ns(build, build->calls, budget->calls);
    build->visit_resolution_ns = resolution_ns(build, build->visits, budget->visits + 1);
    if (build->call_resolution_ns > totals->bin_ns)
        return "There are too many calls to show singly; mpitally export has them.";
    return for_each_trace(build, add_lanes) == MT_OK ? NULL : mt_error_text();
}

json_t *mt_html_detail(const mt_job *job, const mt_html_budget *budget, json_t **notes)
{
    if (job->timeline.totals.traced_ranks == 0)
        return json_null();
    builder build = {.job = job, .lanes = json_array(), .labels = json_array()};
    const char *obstacle = build_lanes(&build, budget);
    mt_index_free(&build.index);
    json_t *detail = json_pack("{sI so so}", "resolution", (json_int_t)build.call_resolution_ns,
                               "lanes", build.lanes, "labels", build.labels);
    if (obstacle) {
        mt_json_push(notes, mt_json_text(obstacle));
        json_decref(detail);
        return json_null();
    }
    if (build.hides_threads)
        mt_json_push(notes, json_sprintf("Only %d threads of a rank are shown.", MAX_THREADS));
    return detail;
}
