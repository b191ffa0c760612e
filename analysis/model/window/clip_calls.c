#include "model/window/clip_calls.h"

#include "model/window/clip_paths.h"
#include "model/window/clip_regions.h"
#include "model/window/clip_traffic.h"

typedef struct {
    mt_window_part *part;
    int64_t *thread_mpi_ns;
    int64_t busy_until_ns;
    mt_path_clip paths;
    mt_region_clip regions;
    mt_call_sites sites;
} clipper;

static int64_t part_of(int64_t amount, int64_t part_ns, int64_t whole_ns)
{
    return part_ns >= whole_ns ? amount
                               : (int64_t)((double)amount * (double)part_ns / (double)whole_ns);
}

/* Threads may be in MPI at once. */
static void add_mpi_time(clipper *self, int32_t thread, mt_time_range call, int64_t inside_ns,
                         int64_t clipped_ns)
{
    mt_add(&self->thread_mpi_ns[thread], clipped_ns);
    if (call.start_ns < self->busy_until_ns)
        clipped_ns = part_of(
            inside_ns, mt_ranges_overlap(&self->part->ranges, self->busy_until_ns, call.end_ns),
            mt_minus(call.end_ns, call.start_ns));
    mt_add(&self->part->profile.info.mpi_ns, clipped_ns);
    if (inside_ns == mt_minus(call.end_ns, call.start_ns))
        self->busy_until_ns = MAX(self->busy_until_ns, call.end_ns);
}

static mt_status take_call(clipper *self, const mt_call_row *call)
{
    const mt_ranges *ranges = &self->part->ranges;
    mt_time_range span = {call->start_ns, mt_call_end_ns(call)};
    int64_t length_ns = mt_minus(span.end_ns, span.start_ns);
    int64_t overlap_ns = mt_ranges_overlap(ranges, span.start_ns, span.end_ns);
    bool begins =
        (overlap_ns > 0 && overlap_ns == length_ns) || mt_ranges_have(ranges, span.start_ns);
    MT_TRY(MT_APPEND(&self->sites, begins ? call->site : -1));
    if (!begins && overlap_ns == 0)
        return MT_OK;
    mt_site_row *site = &self->part->profile.sites.rows[call->site];
    int64_t clipped_ns = part_of(call->duration_ns, overlap_ns, length_ns);
    int64_t polls = part_of(call->polls, overlap_ns, length_ns);
    mt_add(&site->calls, call->polls ? polls : begins);
    mt_add(&site->duration_ns, clipped_ns);
    mt_add(&site->polls, polls);
    mt_add(&site->poll_ns, call->polls ? clipped_ns : 0);
    add_mpi_time(self, call->thread, span, call->duration_ns, clipped_ns);
    MT_TRY(mt_path_clip_take(&self->paths, call, clipped_ns));
    return mt_region_clip_take(&self->regions, call->thread, span, clipped_ns);
}

static void clip_pending(clipper *self)
{
    mt_profile *profile = &self->part->profile;
    size_t kept = 0;
    MT_EACH (call, &profile->pending) {
        mt_time_range span = {call->start_ns, mt_plus(call->start_ns, call->duration_ns)};
        call->duration_ns = mt_ranges_overlap(&self->part->ranges, span.start_ns, span.end_ns);
        if (call->duration_ns == 0)
            continue;
        if (call->polls == 0 &&
            (kept == 0 || profile->pending.rows[kept - 1].thread != call->thread))
            add_mpi_time(self, call->thread, span, span.end_ns - span.start_ns, call->duration_ns);
        profile->pending.rows[kept++] = *call;
    }
    profile->pending.count = kept;
}

static mt_status clip(clipper *self)
{
    mt_window_part *part = self->part;
    MT_EACH (site, &part->profile.sites)
        *site = (mt_site_row){.function = site->function,
                              .module = site->module,
                              .build_id = site->build_id,
                              .offset = site->offset};
    part->profile.info.mpi_ns = 0;
    MT_TRY(mt_path_clip_open(&self->paths, part));
    MT_TRY(mt_region_clip_open(&self->regions, part));
    mt_long_rows calls;
    mt_long_rows_open(&calls, part->file, MT_STREAM_CALLS, NULL);
    mt_long_rows_seek(&calls, part->calls.first);
    for (const mt_call_row *call;
         calls.index + 1 < part->calls.end && (call = mt_long_rows_next(&calls));)
        MT_TRY(take_call(self, call));
    MT_TRY(mt_long_rows_close(&calls));
    clip_pending(self);
    MT_TRY(mt_path_clip_finish(&self->paths, &part->profile));
    MT_TRY(mt_region_clip_finish(&self->regions, part));
    return mt_clip_traffic(part, &self->sites);
}

mt_status mt_clip_calls(mt_window_part *part, int64_t *thread_mpi_ns)
{
    clipper self = {.part = part, .thread_mpi_ns = thread_mpi_ns, .busy_until_ns = INT64_MIN};
    mt_status status = clip(&self);
    mt_path_clip_close(&self.paths);
    mt_region_clip_close(&self.regions);
    free(self.sites.rows);
    return status;
}
