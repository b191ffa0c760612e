#include "export/walk.h"

#include <stdlib.h>
#include <string.h>

#include "export/visits.h"

typedef struct {
    int64_t end_ns;
    int32_t region;
    bool shown;
} open_region;

typedef struct {
    const mt_export_rank *source;
    const mt_selection *selection;
    const mt_sink *sink;
    void *context;
    mt_by_thread all_steps, all_samples, all_visits;
    uint64_t *call_memos, *poll_memos, *region_memos, *event_memos;
    const mt_pending_row **unfinished; /* by thread */
    /* Of the thread in hand. */
    int64_t now_ns; /* of the last event */
    mt_thread_cursor steps, samples;
    mt_visits visits;
    size_t next_gap;
    mt_gap_row gap;
    int gap_edges; /* of that one, still to come */
    MT_ARRAY(open_region) regions;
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

static mt_status emit_gaps(walker *walk, int64_t until_ns)
{
    while (walk->gap_edges > 0) {
        bool stops = walk->gap_edges == 2;
        int64_t time_ns = stops ? walk->gap.start_ns : walk->gap.end_ns;
        if (time_ns > until_ns || (stops && time_ns == until_ns))
            break;
        MT_TRY(walk->sink->gap_edge(walk->context, stamp(walk, time_ns), stops));
        if (--walk->gap_edges == 0)
            walk->gap_edges = 2 * mt_export_gap(walk->source, &walk->next_gap, &walk->gap);
    }
    return MT_OK;
}

/* With the edges of gaps among them. */
static mt_status emit_samples(walker *walk, int64_t until_ns)
{
    for (const mt_sample_row *sample; (sample = walk->samples.row);) {
        int64_t time_ns = job_ns(walk, sample->time_ns);
        if (time_ns > until_ns)
            break;
        MT_TRY(emit_gaps(walk, time_ns));
        if (mt_selection_has_time(walk->selection, time_ns))
            MT_TRY(walk->sink->sample(walk->context, stamp(walk, time_ns),
                                      &walk->source->profile.events.rows[sample->event],
                                      sample->value, &walk->event_memos[sample->event]));
        MT_TRY(mt_thread_cursor_advance(&walk->samples));
    }
    return emit_gaps(walk, until_ns);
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
        *region = (open_region){end_ns, visit->region,
                                mt_selection_overlaps(walk->selection, start_ns, end_ns)};
        MT_TRY(emit_edge(walk, region, true, start_ns));
        MT_TRY(mt_visits_advance(&walk->visits));
    }
    MT_TRY(leave_regions(walk, until_ns));
    return emit_samples(walk, until_ns);
}

static mt_status emit_operations(walker *walk, mt_step_kind kind, int64_t time_ns)
{
    for (const mt_export_step *step; (step = walk->steps.row) && step->kind == kind;) {
        MT_TRY((kind == MT_STEP_POST ? walk->sink->post : walk->sink->complete)(
            walk->context, stamp(walk, time_ns), &step->operation));
        MT_TRY(mt_thread_cursor_advance(&walk->steps));
    }
    return MT_OK;
}

/* The steps in hand are the call's operations, if it has any. */
static mt_status emit_call(walker *walk, const mt_call_row *call, bool unfinished)
{
    const mt_export_rank *source = walk->source;
    int64_t start_ns = job_ns(walk, call->start_ns);
    int64_t end_ns = job_ns(walk, call->start_ns + call->duration_ns + call->gap_ns);
    if (unfinished && !mt_selection_overlaps(walk->selection, start_ns, end_ns))
        return MT_OK;
    mt_slice slice = {.name = source->profile.sites.rows[call->site].function,
                      .unfinished = unfinished,
                      .site = mt_job_site_of(source->job, source->rank->rank, call->site),
                      .polls = call->polls,
                      .inside_ns = call->duration_ns,
                      .memo = &(call->polls ? walk->poll_memos : walk->call_memos)[call->site]};
    MT_TRY(catch_up(walk, start_ns));
    MT_TRY(walk->sink->enter(walk->context, stamp(walk, start_ns), &slice));
    MT_TRY(emit_operations(walk, MT_STEP_POST, start_ns));
    MT_TRY(emit_samples(walk, end_ns));
    MT_TRY(emit_operations(walk, MT_STEP_COMPLETE, end_ns));
    return walk->sink->leave(walk->context, stamp(walk, end_ns), &slice);
}

static mt_status emit_calls(walker *walk, int32_t thread)
{
    MT_TRY(mt_thread_cursor_open(&walk->steps, &walk->all_steps, thread));
    for (const mt_export_step *step; (step = walk->steps.row);) {
        mt_export_step taken = *step;
        MT_TRY(mt_thread_cursor_advance(&walk->steps));
        if (taken.kind == MT_STEP_CALL)
            MT_TRY(emit_call(walk, &taken.call, false));
    }
    const mt_pending_row *last = walk->unfinished[thread];
    if (!last)
        return MT_OK;
    return emit_call(walk, &(mt_call_row){last->start_ns, last->duration_ns, .site = last->site},
                     true);
}

static mt_status emit_thread(walker *walk, int32_t thread)
{
    const mt_profile *profile = &walk->source->profile;
    walk->now_ns = walk->selection->from_ns;
    memset(walk->event_memos, 0, profile->events.count * sizeof *walk->event_memos);
    walk->next_gap = 0;
    walk->gap_edges =
        thread == 0 ? 2 * mt_export_gap(walk->source, &walk->next_gap, &walk->gap) : 0;
    MT_TRY(walk->sink->begin_thread(walk->context, thread));
    MT_TRY(mt_visits_open(&walk->visits, &walk->all_visits, thread));
    MT_TRY(mt_thread_cursor_open(&walk->samples, &walk->all_samples, thread));
    if (profile->threads.rows[thread].role == MT_THREAD_CALLER)
        MT_TRY(emit_calls(walk, thread));
    return catch_up(walk, INT64_MAX);
}

static mt_status emit_threads(walker *walk, const int32_t *order)
{
    const mt_profile *profile = &walk->source->profile;
    MT_EACH (call, &profile->pending)
        if (call->polls == 0 && !walk->unfinished[call->thread])
            walk->unfinished[call->thread] = call;
    mt_status status = MT_OK;
    for (size_t i = 0; i < profile->threads.count && status == MT_OK; i++) {
        status = emit_thread(walk, order ? order[i] : (int32_t)i);
        mt_thread_cursor_close(&walk->steps);
        mt_thread_cursor_close(&walk->samples);
        mt_visits_close(&walk->visits);
    }
    return status;
}

mt_status mt_export_walk(const mt_export_rank *source, const int32_t *order, const mt_sink *sink,
                         void *context)
{
    const mt_profile *profile = &source->profile;
    size_t sites = profile->sites.count, regions = profile->regions.count;
    uint64_t *memos = calloc(2 * sites + regions + profile->events.count + 1, sizeof *memos);
    if (!memos)
        return mt_fail_memory();
    walker walk = {source,
                   source->selection,
                   sink,
                   context,
                   .all_steps = {.supply = sink->post ? &mt_step_supply : &mt_call_step_supply,
                                 .rank = source},
                   .all_samples = {.supply = &mt_sample_supply, .rank = source},
                   .all_visits = {.supply = &mt_visit_supply, .rank = source},
                   .call_memos = memos,
                   .poll_memos = memos + sites,
                   .region_memos = memos + 2 * sites,
                   .event_memos = memos + 2 * sites + regions,
                   .unfinished =
                       calloc(profile->threads.count + 1, sizeof(const mt_pending_row *))};
    mt_status status = walk.unfinished ? emit_threads(&walk, order) : mt_fail_memory();
    mt_by_thread_free(&walk.all_steps);
    mt_by_thread_free(&walk.all_samples);
    mt_by_thread_free(&walk.all_visits);
    free(walk.regions.rows);
    free(walk.unfinished);
    free(memos);
    return status;
}
