#include "model/window/clip.h"

#include "model/window/clip_calls.h"
#include "model/window/clip_counters.h"
#include "model/window/clip_frame_counters.h"
#include "model/window/clip_regions.h"
#include "model/window/clip_samples.h"

mt_status mt_clip_find_ranges(mt_window_part *part, const char *region, const mt_ranges *holes,
                              int64_t *missing_ns)
{
    MT_TRY(region ? mt_region_find_ranges(part, region)
                  : MT_APPEND(&part->ranges, part->span.start_ns, part->span.end_ns));
    mt_ranges_settle(&part->ranges);
    int64_t length_ns = mt_ranges_length(&part->ranges);
    MT_TRY(mt_ranges_remove(&part->ranges, holes));
    *missing_ns = length_ns - mt_ranges_length(&part->ranges);
    return MT_OK;
}

/* The tool's time is taken to be spread evenly over the time outside MPI. */
static void clip_info(mt_window_part *part, int64_t whole_mpi_ns)
{
    mt_rank_info *info = &part->profile.info;
    int64_t length_ns = mt_ranges_length(&part->ranges);
    int64_t outside_ns = mt_minus(mt_minus(info->end_ns, info->start_ns), whole_mpi_ns);
    double share = (double)MAX(length_ns - info->mpi_ns, 0) / (double)MAX(outside_ns, 1);
    info->tool_ns = (int64_t)((double)info->tool_ns * MIN(share, 1));
    info->start_ns = part->span.start_ns;
    info->end_ns = info->start_ns + length_ns;
    info->timeline_end_ns = info->preemptions = -1;
    info->startup_ns = info->peak_rss_bytes = 0;
}

static void clip_memory(mt_window_part *part)
{
    mt_profile *profile = &part->profile;
    size_t kept = 0;
    MT_EACH (reading, &profile->memory)
        if (mt_ranges_have(&part->ranges, reading->time_ns))
            profile->memory.rows[kept++] = *reading;
    profile->memory.count = kept;
}

mt_status mt_clip_profile(mt_window_part *part)
{
    mt_profile *profile = &part->profile;
    if (profile->info.paused_ns > 0 && profile->times.count == 0)
        return mt_fail(MT_ERR_UNAVAILABLE,
                       "rank %d paused its recording, and without stacks the trace does not tell "
                       "when, so it cannot be cut in time",
                       profile->info.rank);
    int64_t whole_mpi_ns = profile->info.mpi_ns;
    int64_t *thread_mpi_ns = calloc(profile->threads.count + 1, sizeof *thread_mpi_ns);
    mt_status status = thread_mpi_ns ? mt_clip_calls(part, thread_mpi_ns) : mt_fail_memory();
    if (status == MT_OK)
        status = mt_clip_samples(part, thread_mpi_ns);
    free(thread_mpi_ns);
    MT_TRY(status);
    MT_TRY(mt_clip_thread_counters(part));
    MT_TRY(mt_clip_frame_counters(part));
    clip_memory(part);
    clip_info(part, whole_mpi_ns);
    profile->site_counters.count = profile->region_counters.count = profile->gaps.count = 0;
    return MT_OK;
}

void mt_clip_away(mt_profile *profile, bool keeps_node)
{
    size_t kept = 0;
    MT_EACH (counter, &profile->counters)
        if (keeps_node && counter->thread == MT_WHOLE_NODE)
            profile->counters.rows[kept++] = *counter;
    profile->counters.count = kept;
    MT_EACH (site, &profile->sites)
        site->calls = site->duration_ns = site->polls = site->poll_ns = site->repeats = 0;
    size_t *counts[] = {&profile->threads.count,
                        &profile->peers.count,
                        &profile->sizes.count,
                        &profile->site_counters.count,
                        &profile->region_counters.count,
                        &profile->pending.count,
                        &profile->last_calls.count,
                        &profile->notes.count,
                        &profile->stacks.count,
                        &profile->frame_counters.count,
                        &profile->site_paths.count,
                        &profile->times.count,
                        &profile->idle.count,
                        &profile->files.count,
                        &profile->memory.count,
                        &profile->gaps.count};
    for (size_t i = 0; i < MT_COUNT(counts); i++)
        *counts[i] = 0;
    mt_rank_info *info = &profile->info;
    info->start_ns = info->timeline_end_ns = -1;
    info->ending = MT_ENDING_FINALIZED;
    info->paused_ns = info->profile_mode = info->damaged = info->mpi_time_estimated = 0;
}
