#include "export/stacks.h"

#include <stdio.h>
#include <string.h>

#include "export/by_thread.h"
#include "views/charts/sample_order.h"

mt_status mt_stack_reader_open(mt_stack_reader *reader, const mt_job *job)
{
    MT_TRY(mt_frame_index_open(job, &reader->frames));
    return mt_shapes_update(&reader->shapes, job);
}

void mt_stack_reader_close(mt_stack_reader *reader)
{
    if (reader->frames)
        mt_frame_index_close(reader->frames);
    mt_shapes_free(&reader->shapes);
}

typedef struct {
    const mt_stack_reader *reader;
    const mt_export_rank *source;
    mt_status (*visit)(void *context, const mt_export_stack *stack);
    void *context;
    int32_t *frames;
} stack_walk;

static mt_status visit_sample(const stack_walk *walk, const mt_stack_sample_row *row)
{
    const mt_export_rank *source = walk->source;
    int64_t start_ns =
        MAX(mt_job_time_ns(source->clock, row->start_ns), source->selection->from_ns);
    int64_t end_ns = MIN(mt_job_time_ns(source->clock, mt_plus(row->start_ns, row->duration_ns)),
                         source->selection->to_ns);
    if (end_ns <= start_ns)
        return MT_OK;
    int32_t frame = row->frame == MT_NO_FRAME ? MT_NO_FRAME : walk->frames[row->frame];
    const mt_export_stack stack = {row->thread, mt_shape_of(&walk->reader->shapes, frame),
                                   row->state, (uint64_t)start_ns + MT_EXPORT_SHIFT_NS,
                                   (uint64_t)end_ns + MT_EXPORT_SHIFT_NS};
    return walk->visit(walk->context, &stack);
}

static mt_status visit_thread(const stack_walk *walk, mt_thread_cursor *cursor)
{
    mt_sample_order order = {0};
    mt_stack_sample_row placed;
    while (cursor->row) {
        if (mt_sample_order_pass(&order, cursor->row, &placed))
            MT_TRY(visit_sample(walk, &placed));
        MT_TRY(mt_thread_cursor_advance(cursor));
    }
    while (mt_sample_order_pass(&order, NULL, &placed))
        MT_TRY(visit_sample(walk, &placed));
    return MT_OK;
}

mt_status mt_export_each_stack(const mt_stack_reader *reader, const mt_export_rank *source,
                               mt_status (*visit)(void *context, const mt_export_stack *stack),
                               void *context)
{
    stack_walk walk = {reader, source, visit, .context = context};
    if (source->profile.info.sample_period_ns <= 0)
        return MT_OK;
    mt_by_thread rows = {.supply = &mt_stack_supply, .rank = source};
    mt_status status = mt_frame_index_map(reader->frames, &source->profile, &walk.frames);
    for (size_t thread = 0; status == MT_OK && thread < source->profile.threads.count; thread++) {
        mt_thread_cursor cursor;
        status = mt_thread_cursor_open(&cursor, &rows, (int32_t)thread);
        if (status == MT_OK)
            status = visit_thread(&walk, &cursor);
        mt_thread_cursor_close(&cursor);
    }
    mt_by_thread_free(&rows);
    free(walk.frames);
    return status;
}

size_t mt_export_stack_list(const mt_job *job, const mt_export_stack *stack,
                            int32_t entries[MT_MAX_EXPORT_DEPTH])
{
    size_t first = MT_MAX_EXPORT_DEPTH;
    if (stack->state != MT_DOING_USER || stack->shape == MT_NO_FRAME)
        entries[--first] = (int32_t)job->routines.count + (int32_t)stack->state;
    for (int32_t at = stack->shape; at != MT_NO_FRAME && first > 0;
         at = job->frames.rows[at].parent)
        entries[--first] = job->frames.rows[at].routine;
    memmove(entries, entries + first, (MT_MAX_EXPORT_DEPTH - first) * sizeof *entries);
    return MT_MAX_EXPORT_DEPTH - first;
}

mt_job_routine mt_export_stack_entry(const mt_job *job, int32_t entry,
                                     char name[MT_STATE_NAME_SIZE])
{
    if ((size_t)entry < job->routines.count)
        return job->routines.rows[entry];
    snprintf(name, MT_STATE_NAME_SIZE, "[%s]", mt_doing_names[(size_t)entry - job->routines.count]);
    return (mt_job_routine){.name = name, .module = "", .file = ""};
}
