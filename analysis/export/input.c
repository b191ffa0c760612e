#include "export/input.h"

#include <stdlib.h>
#include <string.h>

mt_status mt_row_cursor_open(mt_row_cursor *cursor, mt_file *file, const mt_schema *schema)
{
    cursor->row = NULL;
    cursor->index = -1;
    cursor->row_size = schema->row_size;
    cursor->next = cursor->count = 0;
    MT_TRY(mt_reader_open(file, schema, NULL, &cursor->reader));
    return mt_row_cursor_advance(cursor);
}

mt_status mt_row_cursor_advance(mt_row_cursor *cursor)
{
    cursor->row = NULL;
    cursor->index++;
    if (cursor->next == cursor->count) {
        cursor->next = 0;
        MT_TRY(mt_reader_read(cursor->reader, cursor->batch,
                              sizeof cursor->batch / cursor->row_size, &cursor->count));
    }
    if (cursor->next < cursor->count)
        cursor->row = (const char *)cursor->batch + cursor->next++ * cursor->row_size;
    return MT_OK;
}

bool mt_export_gap(const mt_export_rank *source, size_t *next, mt_gap_row *gap)
{
    const mt_profile *profile = &source->profile;
    const mt_gap_row rest = {profile->info.timeline_end_ns, profile->info.end_ns};
    while (*next < profile->gaps.count + (rest.start_ns >= 0)) {
        const mt_gap_row *at = *next < profile->gaps.count ? &profile->gaps.rows[*next] : &rest;
        ++*next;
        gap->start_ns =
            MAX(mt_job_time_ns(source->clock, at->start_ns), source->selection->from_ns);
        gap->end_ns = MIN(mt_job_time_ns(source->clock, at->end_ns), source->selection->to_ns);
        if (gap->start_ns < gap->end_ns)
            return true;
    }
    return false;
}

static mt_status visit_rank(mt_export_rank source,
                            mt_status (*visit)(void *, const mt_export_rank *), void *context)
{
    char path[PATH_MAX];
    mt_run_trace_path(&source.job->run, source.rank->rank, path);
    if ((size_t)source.rank->node >= source.job->timeline.clocks.count)
        return mt_fail(MT_ERR_CORRUPT, "%s is damaged: a node has no clock", source.job->path);
    source.clock = &source.job->timeline.clocks.rows[source.rank->node];
    MT_TRY(mt_rank_open(path, &source.file, &source.profile));
    mt_status status = mt_rank_read_tables(source.file, &source.profile);
    if (status == MT_OK)
        status = visit(context, &source);
    mt_file_close(source.file);
    mt_profile_free(&source.profile);
    return status;
}

mt_status mt_export_each_rank(const mt_job *job, const mt_selection *selection,
                              mt_status (*visit)(void *context, const mt_export_rank *source),
                              void *context)
{
    MT_EACH (at, &job->ranks)
        if (mt_selection_place(selection, at->rank) >= 0)
            MT_TRY(visit_rank((mt_export_rank){job, selection, .rank = at}, visit, context));
    return MT_OK;
}

mt_status mt_export_each_message(const mt_job *job,
                                 mt_status (*visit)(void *context, const mt_message_row *message),
                                 void *context)
{
    mt_file *file;
    mt_row_cursor messages;
    MT_TRY(mt_file_open(job->path, &mt_job_format, &file));
    mt_status status = mt_row_cursor_open(&messages, file, &mt_message_schema);
    while (status == MT_OK && messages.row && (status = visit(context, messages.row)) == MT_OK)
        status = mt_row_cursor_advance(&messages);
    mt_file_close(file);
    return status;
}

/* A node's readings lie in many files and in no exact order. To bound memory, each pass over the
 * files gathers only the earliest that are left. */
enum { MAX_HELD_SAMPLES = 1 << 21 };

typedef struct {
    int64_t from_ns, to_ns;
    MT_ARRAY(mt_sample_row) samples;
} gathering;

static int by_time(const void *first, const void *second)
{
    const mt_sample_row *a = first, *b = second;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return MT_ORDER(a->event, b->event);
}

static mt_status hold(gathering *held, mt_sample_row sample)
{
    if (held->samples.count > 0 && held->samples.count % MAX_HELD_SAMPLES == 0) {
        MT_SORT(&held->samples, by_time);
        held->to_ns = held->samples.rows[held->samples.count / 2].time_ns;
        while (held->samples.rows[held->samples.count - 1].time_ns > held->to_ns)
            held->samples.count--;
    }
    if (sample.time_ns < held->from_ns || sample.time_ns > held->to_ns)
        return MT_OK;
    mt_sample_row *slot = mt_array_push(&held->samples);
    if (!slot)
        return mt_fail_memory();
    *slot = sample;
    return MT_OK;
}

static int32_t job_event(const mt_job *job, const char *name)
{
    for (size_t i = 0; i < job->events.count; i++)
        if (strcmp(job->events.rows[i].name, name) == 0)
            return i;
    return MT_ABSENT;
}

static mt_status gather(void *held, const mt_export_rank *source)
{
    int32_t *events = calloc(source->profile.events.count + 1, sizeof *events);
    if (!events)
        return mt_fail_memory();
    for (size_t i = 0; i < source->profile.events.count; i++)
        events[i] = job_event(source->job, source->profile.events.rows[i].name);
    mt_row_cursor cursor;
    mt_status status =
        mt_row_cursor_open(&cursor, source->file, &mt_rank_streams[MT_STREAM_NODE_SAMPLES]);
    while (status == MT_OK && cursor.row) {
        mt_sample_row sample = *(const mt_sample_row *)cursor.row;
        sample.time_ns = mt_job_time_ns(source->clock, sample.time_ns);
        sample.event = events[sample.event];
        if (sample.event != MT_ABSENT)
            status = hold(held, sample);
        if (status == MT_OK)
            status = mt_row_cursor_advance(&cursor);
    }
    free(events);
    return status;
}

mt_status mt_export_each_node_sample(const mt_job *job, const mt_selection *selection, int32_t node,
                                     mt_status (*visit)(void *context, const mt_sample_row *sample),
                                     void *context)
{
    gathering held = {.to_ns = selection->from_ns - 1};
    mt_status status = MT_OK;
    while (status == MT_OK && held.to_ns < selection->to_ns) {
        held.from_ns = held.to_ns + 1;
        held.to_ns = selection->to_ns;
        held.samples.count = 0;
        for (size_t i = 0; status == MT_OK && i < job->ranks.count; i++)
            if (job->ranks.rows[i].node == node)
                status = visit_rank((mt_export_rank){job, selection, .rank = &job->ranks.rows[i]},
                                    gather, &held);
        MT_SORT(&held.samples, by_time);
        for (size_t i = 0; status == MT_OK && i < held.samples.count; i++)
            status = visit(context, &held.samples.rows[i]);
    }
    free(held.samples.rows);
    return status;
}
