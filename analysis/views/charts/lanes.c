#include "views/charts/lanes.h"

#include "base/rows.h"
#include "model/index.h"
#include "trace/rank_file.h"

enum { BATCH_ROWS = 256 };

typedef struct {
    const mt_job *job;
    mt_thread_lanes *lanes;
    int64_t visit_resolution_ns;
    int64_t calls, visits, lane_count; /* in the traces */
    mt_index *index;                   /* of the labels */
    /* Of the rank in hand. */
    mt_profile profile;
    const mt_node_clock *clock;
    int32_t threads[MT_MAX_LANE_THREADS];
    size_t thread_count;
} builder;

/* Neighbours that fit within the resolution become one block. */
static mt_status add_block(mt_blocks *blocks, int64_t resolution_ns, mt_block next)
{
    mt_block *last = blocks->count ? &blocks->rows[blocks->count - 1] : NULL;
    if (!last || next.end_ns - last->start_ns >= resolution_ns) {
        if (!(last = mt_array_push(blocks)))
            return mt_fail_memory();
        *last = next;
        return MT_OK;
    }
    last->end_ns = next.end_ns;
    last->inside_ns += next.inside_ns;
    last->count += next.count;
    if (next.inside_ns > last->longest_ns) {
        last->longest_ns = next.inside_ns;
        last->label = next.label;
    }
    return MT_OK;
}

static mt_block make_block(const builder *build, int64_t start_ns, int64_t inside_ns,
                           int64_t gap_ns, int64_t count, int32_t label)
{
    int64_t job_ns = mt_job_time_ns(build->clock, start_ns);
    return (mt_block){job_ns, job_ns + inside_ns + gap_ns, inside_ns, count, inside_ns, label};
}

/* The lanes of the rank in hand are the last. */
static mt_thread_lane *lane_of(const builder *build, int32_t thread)
{
    for (size_t i = 0; i < build->thread_count; i++)
        if (build->threads[i] == thread)
            return &build->lanes->list.rows[build->lanes->list.count - build->thread_count + i];
    return NULL;
}

static void choose_threads(builder *build)
{
    build->thread_count = 0;
    for (size_t i = 0; i < build->profile.threads.count; i++) {
        if (build->profile.threads.rows[i].role != MT_THREAD_CALLER)
            continue;
        if (build->thread_count == MT_MAX_LANE_THREADS)
            build->lanes->hides_threads = true;
        else
            build->threads[build->thread_count++] = (int32_t)i;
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
            mt_thread_lane *to = lane_of(build, at->thread);
            if (to)
                MT_TRY(add_block(&to->calls, build->lanes->resolution_ns,
                                 make_block(build, at->start_ns, at->duration_ns, at->gap_ns,
                                            at->polls > 0 ? at->polls : 1, at->site)));
        }
    }
    MT_EACH (at, &build->profile.pending) {
        mt_thread_lane *to = lane_of(build, at->thread);
        if (to && at->polls == 0 &&
            (at == build->profile.pending.rows || at[-1].thread != at->thread))
            MT_TRY(add_block(&to->calls, INT64_MIN,
                             make_block(build, at->start_ns, at->duration_ns, 0,
                                        MT_BLOCK_UNFINISHED, at->site)));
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
            mt_thread_lane *to = at->depth == 0 ? lane_of(build, at->thread) : NULL;
            if (to)
                MT_TRY(
                    add_block(&to->visits, build->visit_resolution_ns,
                              make_block(build, at->start_ns, at->duration_ns, 0, 1, at->region)));
        }
    }
    return MT_OK;
}

/* Turns each block's label from a row of the rank's table into a row of the labels. */
static mt_status name_labels(builder *build, mt_blocks *blocks, bool are_calls)
{
    mt_thread_lanes *lanes = build->lanes;
    const mt_profile *profile = &build->profile;
    MT_EACH (block, blocks) {
        int32_t row = block->label;
        int32_t site = are_calls ? mt_job_site_of(build->job, profile->info.rank, row) : MT_ABSENT;
        const char *name =
            are_calls ? profile->sites.rows[row].function : profile->regions.rows[row].name;
        size_t key;
        MT_TRY(mt_index_find(&build->index, &key, "%d" MT_AND "%s", site, name));
        block->label = (int32_t)key;
        if (key < lanes->labels.count)
            continue;
        if (!(name = mt_pool_copy(&lanes->texts, name, SIZE_MAX)))
            return mt_fail_memory();
        MT_TRY(MT_APPEND(&lanes->labels, name, site));
    }
    return MT_OK;
}

static mt_status add_lanes(builder *build, mt_file *file)
{
    const mt_rank_info *info = &build->profile.info;
    int64_t end_ns = info->timeline_end_ns >= 0 ? info->timeline_end_ns : info->end_ns;
    for (size_t i = 0; i < build->thread_count; i++)
        MT_TRY(MT_APPEND(&build->lanes->list, .rank = info->rank, .thread = build->threads[i],
                         .start_ns = mt_job_time_ns(build->clock, info->start_ns),
                         .end_ns = mt_job_time_ns(build->clock, end_ns)));
    MT_TRY(read_calls(build, file));
    MT_TRY(read_visits(build, file));
    for (size_t i = 0; i < build->thread_count; i++) {
        mt_thread_lane *lane = lane_of(build, build->threads[i]);
        MT_TRY(name_labels(build, &lane->calls, true));
        MT_TRY(name_labels(build, &lane->visits, false));
    }
    return MT_OK;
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

static mt_status build_lanes(builder *build, int64_t most_calls, int64_t most_visits)
{
    const mt_timeline_totals *totals = &build->job->timeline.totals;
    if (build->job->run.files.count == 0)
        return mt_fail(MT_ERR_NOT_FOUND, "Single calls are not shown, since the ranks' traces were "
                                         "not beside job.h5.");
    if (totals->ranks_per_lane > 1)
        return mt_fail(MT_ERR_LIMIT, "Single calls are not shown for so many ranks; mpitally "
                                     "export --ranks has them.");
    MT_TRY(for_each_trace(build, count_rows));
    build->lanes->resolution_ns = resolution_ns(build, build->calls, most_calls);
    build->visit_resolution_ns = resolution_ns(build, build->visits, most_visits + 1);
    if (build->lanes->resolution_ns > totals->bin_ns)
        return mt_fail(MT_ERR_LIMIT,
                       "There are too many calls to show singly; mpitally export has them.");
    return for_each_trace(build, add_lanes);
}

mt_status mt_thread_lanes_make(const mt_job *job, int64_t most_calls, int64_t most_visits,
                               mt_thread_lanes *lanes)
{
    *lanes = (mt_thread_lanes){0};
    builder build = {.job = job, .lanes = lanes};
    mt_status status = build_lanes(&build, most_calls, most_visits);
    mt_index_free(&build.index);
    return status;
}

void mt_thread_lanes_free(mt_thread_lanes *lanes)
{
    MT_EACH (lane, &lanes->list) {
        free(lane->calls.rows);
        free(lane->visits.rows);
    }
    free(lanes->list.rows);
    free(lanes->labels.rows);
    mt_pool_free(&lanes->texts);
}
