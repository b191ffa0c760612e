#include "export/walk.h"

#include <stdlib.h>

#include "export/visits.h"

typedef struct {
    int64_t end_ns;
    int32_t region;
    bool shown;
} open_region;

typedef struct {
    const mt_source *source;
    const mt_selection *selection;
    int32_t thread;
    const mt_sink *sink;
    void *context;
    int64_t now_ns; /* of the last event */
    mt_cursor calls, operations, samples;
    mt_visits visits;
    MT_ARRAY(open_region) regions;
    MT_ARRAY(mt_operation) awaited; /* a heap, by the call that completes them */
    uint64_t *call_memos, *poll_memos, *region_memos, *event_memos;
} walker;

static int64_t job_ns(const walker *walk, int64_t node_ns)
{
    return mt_job_time_ns(walk->source->clock, node_ns);
}

/* The time to give an event: within the selection, and never before the last. */
static uint64_t stamp(walker *walk, int64_t time_ns)
{
    walk->now_ns = MAX(walk->now_ns, MIN(time_ns, walk->selection->to_ns));
    return walk->now_ns + MT_EXPORT_SHIFT_NS;
}

static bool overlaps(const walker *walk, int64_t start_ns, int64_t end_ns)
{
    return end_ns >= walk->selection->from_ns && start_ns <= walk->selection->to_ns;
}

static mt_status emit_samples(walker *walk, int64_t until_ns)
{
    for (const mt_sample_row *sample; (sample = walk->samples.row);) {
        if (sample->thread == walk->thread) {
            int64_t time_ns = job_ns(walk, sample->time_ns);
            if (time_ns > until_ns)
                break;
            if (mt_selection_has_time(walk->selection, time_ns))
                MT_TRY(walk->sink->sample(walk->context, stamp(walk, time_ns),
                                          &walk->source->profile.events.rows[sample->event],
                                          sample->value, &walk->event_memos[sample->event]));
        }
        MT_TRY(mt_cursor_advance(&walk->samples));
    }
    return MT_OK;
}

static mt_status emit_edge(walker *walk, const open_region *region, bool enters, int64_t time_ns)
{
    mt_slice slice = {.name = walk->source->profile.regions.rows[region->region].name,
                      .is_region = true,
                      .site = MT_ABSENT,
                      .memo = &walk->region_memos[region->region]};
    if (!region->shown)
        return MT_OK;
    MT_TRY(emit_samples(walk, time_ns));
    return (enters ? walk->sink->enter : walk->sink->leave)(walk->context, stamp(walk, time_ns),
                                                            &slice);
}

static mt_status leave_regions(walker *walk, int64_t until_ns)
{
    for (; walk->regions.count > 0; walk->regions.count--) {
        const open_region *region = &walk->regions.rows[walk->regions.count - 1];
        if (region->end_ns > until_ns)
            break;
        MT_TRY(emit_edge(walk, region, false, region->end_ns));
    }
    return MT_OK;
}

/* Everything outside calls, up to a time. */
static mt_status catch_up(walker *walk, int64_t until_ns)
{
    for (const mt_visit_row *visit; (visit = walk->visits.row);) {
        int64_t start_ns = job_ns(walk, visit->start_ns);
        int64_t end_ns = job_ns(walk, visit->start_ns + visit->duration_ns);
        if (start_ns > until_ns)
            break;
        MT_TRY(leave_regions(walk, start_ns));
        open_region *region = mt_array_push(&walk->regions);
        if (!region)
            return mt_fail_memory();
        *region = (open_region){end_ns, visit->region, overlaps(walk, start_ns, end_ns)};
        MT_TRY(emit_edge(walk, region, true, start_ns));
        MT_TRY(mt_visits_advance(&walk->visits));
    }
    MT_TRY(leave_regions(walk, until_ns));
    return emit_samples(walk, until_ns);
}

static bool ends_before(const mt_operation *a, const mt_operation *b)
{
    return a->row.end_call != b->row.end_call ? a->row.end_call < b->row.end_call : a->id < b->id;
}

static mt_status await(walker *walk, const mt_operation *operation)
{
    if (!mt_array_push(&walk->awaited))
        return mt_fail_memory();
    mt_operation *heap = walk->awaited.rows;
    size_t at = walk->awaited.count - 1;
    for (; at > 0 && ends_before(operation, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = *operation;
    return MT_OK;
}

static mt_operation take_awaited(walker *walk)
{
    mt_operation *heap = walk->awaited.rows, first = heap[0];
    size_t count = --walk->awaited.count, at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && ends_before(&heap[child + 1], &heap[child]);
        if (!ends_before(&heap[child], &heap[count]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return first;
}

/* Other threads' operations are followed too, since this one may complete them. */
static mt_status post_operations(walker *walk, const char *function, int64_t start_ns,
                                 int64_t end_ns, bool shown)
{
    for (const mt_op_row *row; (row = walk->operations.row) && row->call <= walk->calls.index;) {
        mt_operation operation = {*row, walk->operations.index, function, start_ns, end_ns, false};
        if (row->call == walk->calls.index) {
            if (shown && mt_selection_has_time(walk->selection, start_ns))
                MT_TRY(walk->sink->post(walk->context, stamp(walk, start_ns), &operation));
            if (row->end_call != MT_NO_CALL && !operation.dropped)
                MT_TRY(await(walk, &operation));
        }
        MT_TRY(mt_cursor_advance(&walk->operations));
    }
    return MT_OK;
}

static mt_status complete_operations(walker *walk, int64_t end_ns, bool shown)
{
    while (walk->awaited.count > 0 && walk->awaited.rows[0].row.end_call <= walk->calls.index) {
        mt_operation operation = take_awaited(walk);
        operation.end_ns = end_ns;
        if (shown && mt_selection_has_time(walk->selection, end_ns))
            MT_TRY(walk->sink->complete(walk->context, stamp(walk, end_ns), &operation));
    }
    return MT_OK;
}

static mt_status emit_call(walker *walk, const mt_call_row *call, bool unfinished)
{
    const mt_source *source = walk->source;
    int64_t start_ns = job_ns(walk, call->start_ns);
    int64_t end_ns = job_ns(walk, call->start_ns + call->duration_ns + call->gap_ns);
    bool shown = call->thread == walk->thread && overlaps(walk, start_ns, end_ns);
    mt_slice slice = {.name = source->profile.sites.rows[call->site].function,
                      .unfinished = unfinished,
                      .polls = call->polls,
                      .inside_ns = call->duration_ns,
                      .memo = &(call->polls ? walk->poll_memos : walk->call_memos)[call->site]};
    if (shown) {
        slice.site = mt_job_site_of(source->job, source->rank->rank, call->site);
        MT_TRY(catch_up(walk, start_ns));
        MT_TRY(walk->sink->enter(walk->context, stamp(walk, start_ns), &slice));
    }
    if (!unfinished)
        MT_TRY(post_operations(walk, slice.name, start_ns, end_ns, shown));
    if (shown)
        MT_TRY(emit_samples(walk, end_ns));
    if (!unfinished)
        MT_TRY(complete_operations(walk, end_ns, shown));
    return shown ? walk->sink->leave(walk->context, stamp(walk, end_ns), &slice) : MT_OK;
}

static mt_status emit_calls(walker *walk)
{
    const mt_source *source = walk->source;
    MT_TRY(mt_cursor_open(&walk->calls, source->file, &mt_rank_streams[MT_STREAM_CALLS]));
    if (walk->sink->post)
        MT_TRY(mt_cursor_open(&walk->operations, source->file,
                              &mt_rank_streams[MT_STREAM_OPERATIONS]));
    for (const mt_call_row *call; (call = walk->calls.row);) {
        if (job_ns(walk, call->start_ns) > walk->selection->to_ns)
            break;
        MT_TRY(emit_call(walk, call, false));
        MT_TRY(mt_cursor_advance(&walk->calls));
    }
    MT_EACH (at, &source->profile.pending) {
        mt_call_row call = {at->start_ns, at->duration_ns, .site = at->site, .thread = at->thread};
        if (at->thread == walk->thread && at->polls == 0)
            return emit_call(walk, &call, true);
    }
    return MT_OK;
}

static mt_status emit_all(walker *walk)
{
    const mt_source *source = walk->source;
    MT_TRY(mt_visits_open(&walk->visits, source->file, walk->thread));
    MT_TRY(mt_cursor_open(&walk->samples, source->file, &mt_rank_streams[MT_STREAM_SAMPLES]));
    if (source->profile.threads.rows[walk->thread].role == MT_THREAD_CALLER)
        MT_TRY(emit_calls(walk));
    return catch_up(walk, INT64_MAX);
}

mt_status mt_walk_thread(const mt_source *source, int32_t thread, const mt_sink *sink,
                         void *context)
{
    const mt_profile *profile = &source->profile;
    size_t sites = profile->sites.count, regions = profile->regions.count;
    uint64_t *memos = calloc(2 * sites + regions + profile->events.count + 1, sizeof *memos);
    if (!memos)
        return mt_fail_memory();
    walker walk = {source,
                   source->selection,
                   thread,
                   sink,
                   context,
                   .now_ns = source->selection->from_ns,
                   .call_memos = memos,
                   .poll_memos = memos + sites,
                   .region_memos = memos + 2 * sites,
                   .event_memos = memos + 2 * sites + regions};
    mt_status status = emit_all(&walk);
    mt_reader_close(walk.calls.reader);
    mt_reader_close(walk.operations.reader);
    mt_reader_close(walk.samples.reader);
    mt_visits_close(&walk.visits);
    free(walk.regions.rows);
    free(walk.awaited.rows);
    free(memos);
    return status;
}
