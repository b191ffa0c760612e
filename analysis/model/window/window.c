/* Each rank's profile is counted anew from its timeline and folded as in any merge. For the waits,
 * the timeline gets all ranks, so that causes stay true: cut down to the stretch of time, which is
 * what makes a short window quick, and with the times at which each rank's waits count. */
#include "model/window/window.h"

#include "model/fold.h"
#include "model/gaps.h"
#include "model/window/clip.h"
#include "model/window/clip_counters.h"
#include "model/window/clip_files.h"
#include "model/window/cut.h"
#include "model/window/finish.h"
#include "model/window/holes.h"
#include "model/window/scope.h"

/* What a thread makes of a rank. */
typedef struct {
    int64_t horizon_ns; /* in job time */
    mt_window_part part;
    mt_counter_readings node_readings;
    int64_t missing_ns;
} rank_result;

typedef struct {
    const mt_job *whole;
    const mt_rank_set *ranks;
    mt_job *job;
    mt_team team;
    bool has_cuts;
    mt_scratch_directory scratch;
    rank_result *results; /* for each of the whole job's ranks */
    bool *is_node_wanted;
    mt_ranges holes;
    int64_t horizon_ns;
    mt_counter_readings node_readings; /* with the node as the thread, and the job's event */
    int64_t missing_ns;
    mt_fold fold;
    mt_gaps gaps;
} windower;

static mt_status open_part(const windower *self, const mt_job_rank *rank, mt_window_part *part)
{
    char path[PATH_MAX];
    mt_run_trace_path(&self->whole->run, rank->rank, path);
    MT_TRY(mt_rank_open(path, &part->file, &part->profile));
    const mt_rank_info *info = &part->profile.info;
    if (info->rank != rank->rank || info->world_size != self->whole->info.ranks)
        return mt_fail(MT_ERR_CONFLICT, "%s has changed while it was read", path);
    mt_time_range span = mt_window_on_node(self->whole, &self->job->window, rank->node);
    part->span.start_ns = MAX(span.start_ns, info->start_ns);
    part->span.end_ns = MAX(MIN(span.end_ns, info->end_ns), part->span.start_ns);
    part->ends_early = span.end_ns < info->end_ns;
    part->calls.end = part->ops.end = INT64_MAX;
    return MT_OK;
}

static mt_status find_horizon(void *context, int64_t index, mt_bytes *unused)
{
    (void)unused;
    windower *self = context;
    const mt_job_rank *rank = &self->whole->ranks.rows[index];
    mt_window_part part = {0};
    int64_t horizon_ns = 0;
    if (rank->wall_ns == MT_ABSENT)
        return MT_OK;
    mt_status status = open_part(self, rank, &part);
    if (status == MT_OK)
        status = mt_rank_read_call_tables(part.file, &part.profile);
    if (status == MT_OK)
        status = mt_cut_horizon(part.file, &part.profile, part.span.end_ns, &horizon_ns);
    if (status == MT_OK)
        self->results[index].horizon_ns =
            mt_job_time_ns(&self->whole->timeline.clocks.rows[rank->node], horizon_ns);
    mt_file_close(part.file);
    mt_profile_free(&part.profile);
    return status;
}

static mt_status find_horizons(windower *self)
{
    size_t count = self->whole->ranks.count;
    MT_TRY(
        mt_team_map(&self->team, "finding the window", (int64_t)count, find_horizon, NULL, self));
    self->horizon_ns = self->job->window.to_ns;
    for (size_t i = 0; i < count; i++)
        self->horizon_ns = MAX(self->horizon_ns, self->results[i].horizon_ns);
    return MT_OK;
}

static mt_status cut_rank(const windower *self, const mt_job_rank *rank, mt_window_part *part)
{
    char path[PATH_MAX];
    mt_run_path(self->scratch.path, rank->rank, "h5", path);
    int64_t slack_ns = MAX(self->whole->timeline.totals.clock_violation_ns, 0) + 1;
    int64_t horizon_ns = part->ends_early ? mt_node_time_ns(self->whole, rank->node,
                                                            mt_plus(self->horizon_ns, slack_ns))
                                          : INT64_MAX;
    return mt_cut_write(part, horizon_ns, path);
}

static mt_status clip_rank(const windower *self, const mt_job_rank *rank, rank_result *result)
{
    const mt_job_window *window = &self->job->window;
    mt_window_part *part = &result->part;
    MT_TRY(open_part(self, rank, part));
    MT_TRY(mt_rank_read_tables(part->file, &part->profile));
    bool has_times = rank->wall_ns != MT_ABSENT;
    if (self->has_cuts && has_times)
        MT_TRY(cut_rank(self, rank, part));
    if (self->has_cuts && !window->region)
        MT_TRY(mt_clip_node_readings(part, &result->node_readings));
    if (!mt_rank_set_has(self->ranks, rank->rank) || (window->is_cut && !has_times)) {
        mt_clip_away(&part->profile, self->is_node_wanted[rank->node]);
        return MT_OK;
    }
    if (!window->is_cut)
        return MT_APPEND(&part->ranges, 0, INT64_MAX);
    mt_ranges holes = {0};
    mt_status status = mt_holes_of_rank(self->whole, rank, &self->holes, &holes);
    if (status == MT_OK)
        status = mt_clip_find_ranges(part, window->region, &holes, &result->missing_ns);
    free(holes.rows);
    MT_TRY(status);
    /* The uses of a file are too coarse for the visits to a region. */
    part->lacks_files = window->region;
    if (!window->region)
        MT_TRY(mt_clip_files(part));
    return mt_clip_profile(part);
}

static mt_status read_rank(void *context, int64_t index, mt_bytes *unused)
{
    (void)unused;
    const windower *self = context;
    rank_result *result = &self->results[index];
    mt_status status = clip_rank(self, &self->whole->ranks.rows[index], result);
    mt_file_close(result->part.file);
    return status;
}

static mt_status add_rank(void *context, int64_t index, mt_bytes unused)
{
    (void)unused;
    windower *self = context;
    rank_result *result = &self->results[index];
    mt_profile *profile = &result->part.profile;
    MT_TRY(mt_fold_rank(&self->fold, profile));
    MT_TRY(mt_gaps_add_rank(&self->gaps, profile));
    int32_t node = self->whole->ranks.rows[index].node;
    MT_EACH (reading, &result->node_readings)
        MT_TRY(MT_APPEND(&self->node_readings, reading->time_ns, reading->value, node,
                         self->fold.event_rows.rows[reading->event], MT_BOUNDARY_NONE));
    self->job->window.lacks_files |= result->part.lacks_files;
    self->missing_ns = MAX(self->missing_ns, result->missing_ns);
    mt_profile_free(profile);
    *profile = (mt_profile){0};
    return MT_OK;
}

static void clip_nodes(windower *self)
{
    mt_job *job = self->job;
    mt_readings_sort(&self->node_readings);
    MT_EACH (counter, &job->network) {
        mt_time_range span = mt_window_on_node(self->whole, &job->window, counter->node);
        counter->total = mt_readings_total(&self->node_readings, counter->node, counter->event,
                                           job->events.rows[counter->event].flags & MT_EVENT_GAUGE,
                                           &(mt_ranges){&span, 1, 1});
    }
}

static mt_status fold_ranks(windower *self)
{
    const mt_job *whole = self->whole;
    mt_job *job = self->job;
    MT_TRY(mt_fold_begin(&self->fold, job));
    MT_TRY(mt_fold_remember(&self->fold, whole, MT_REMEMBER_ALL));
    MT_TRY(mt_team_map(&self->team, "cutting the ranks", (int64_t)whole->ranks.count, read_rank,
                       add_rank, self));
    if (job->window.is_cut)
        clip_nodes(self);
    MT_TRY(mt_fold_finish(&self->fold));
    for (size_t i = 0; i < job->ranks.count; i++)
        job->ranks.rows[i].group = whole->ranks.rows[i].group;
    if (job->window.is_cut && job->info.wall_ns <= 0)
        return mt_fail(MT_ERR_NOT_FOUND, "nothing was recorded in that window (%s)%s",
                       job->window.text,
                       self->missing_ns > 0 ? ": the timeline leaves it out" : "");
    if (self->missing_ns > 0)
        MT_TRY(mt_job_note_add(job, MT_NOTE_GAP,
                               "up to %.3f s of the window have no timeline, and are in no figure "
                               "but the nodes' counters",
                               (double)self->missing_ns / 1e9));
    return mt_gaps_finish(&self->gaps);
}

static mt_status follow_waits(windower *self)
{
    mt_job *job = self->job;
    mt_job_input *made = &self->fold.timeline;
    made->input.starts_late = job->window.from_ns > 0;
    made->input.ends_early = job->window.ends_early;
    made->input.is_selective = job->window.region || self->missing_ns > 0;
    made->input.counts_kept_only = self->has_cuts || job->window.region;
    made->input.whole = self->has_cuts && !self->whole->is_unmerged ? &self->whole->timeline : NULL;
    made->input.from_ns = job->window.from_ns;
    for (size_t i = 0; i < job->ranks.count; i++) {
        const mt_job_rank *rank = &self->whole->ranks.rows[i];
        mt_timeline_rank *input = &made->ranks[rank->rank];
        char path[PATH_MAX];
        input->group = rank->group;
        input->selected = self->results[i].part.ranges.rows;
        input->selected_count = self->results[i].part.ranges.count;
        made->input.is_selective |= !mt_rank_set_has(self->ranks, rank->rank);
        if (!self->has_cuts || rank->wall_ns == MT_ABSENT)
            continue;
        mt_run_path(self->scratch.path, rank->rank, "h5", path);
        if (!(input->path = mt_pool_copy(&made->texts, path, sizeof path)))
            return mt_fail_memory();
    }
    MT_TRY(mt_timeline_merge(&self->team, &made->input, &job->timeline));
    MT_EACH (note, &job->timeline.notes)
        MT_TRY(mt_job_note_add(job, MT_NOTE_TIMELINE_GAP, "%s", note->text));
    return MT_OK;
}

static mt_status make(windower *self)
{
    const mt_job *whole = self->whole;
    mt_job *job = self->job;
    self->results = calloc(whole->ranks.count, sizeof *self->results);
    self->is_node_wanted = calloc(whole->nodes.count, sizeof *self->is_node_wanted);
    if (!self->results || !self->is_node_wanted)
        return mt_fail_memory();
    MT_EACH (rank, &whole->ranks)
        self->is_node_wanted[rank->node] |= mt_rank_set_has(self->ranks, rank->rank);
    self->has_cuts = job->window.from_ns > 0 || job->window.ends_early;
    if (self->has_cuts) {
        mt_scratch_guard(&self->scratch, whole->run.directory);
        MT_TRY(mt_scratch_make(&self->scratch, &job->texts));
    }
    if (job->window.is_cut)
        MT_TRY(mt_holes_find(whole, self->ranks, &self->holes));
    if (job->window.ends_early)
        MT_TRY(find_horizons(self));
    MT_TRY(fold_ranks(self));
    MT_TRY(follow_waits(self));
    return mt_window_finish(whole, self->ranks, job);
}

mt_status mt_job_open_window(const mt_job *whole, const mt_window_request *request, mt_job *job)
{
    *job = (mt_job){.info.analysis = whole->info.analysis, .path = whole->path, .run = whole->run};
    MT_TRY(mt_window_resolve(whole, request, job));
    windower self = {.whole = whole,
                     .ranks = &request->ranks,
                     .job = job,
                     .team = mt_team_alone(0),
                     .gaps.job = job};
    mt_status status = make(&self);
    for (size_t i = 0; self.results && i < whole->ranks.count; i++) {
        mt_profile_free(&self.results[i].part.profile);
        free(self.results[i].part.ranges.rows);
        free(self.results[i].node_readings.rows);
    }
    free(self.results);
    free(self.is_node_wanted);
    free(self.holes.rows);
    free(self.node_readings.rows);
    mt_fold_free(&self.fold);
    mt_gaps_free(&self.gaps);
    mt_scratch_remove(&self.scratch);
    return status;
}
