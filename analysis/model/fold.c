#include "model/fold.h"

#include <inttypes.h>

#include "base/rows.h"
#include "model/fold_code.h"
#include "model/fold_counters.h"
#include "model/fold_sites.h"
#include "model/fold_traffic.h"
#include "model/rank_list.h"
#include "model/times.h"

mt_status mt_fold_begin(mt_fold *fold, mt_job *job)
{
    *fold = (mt_fold){.job = job};
    return mt_frame_index_create(job, &fold->places, &fold->frames);
}

/* A module that is still there may have got its debugging information since. */
mt_status mt_fold_remember(mt_fold *fold, const mt_job *earlier, mt_remembering what)
{
    MT_TRY(mt_frame_index_remember(fold->frames, earlier, what));
    MT_EACH (address, &earlier->addresses) {
        const mt_place *place = &earlier->sites.rows[address->site].place;
        mt_site_row site = {
            .module = address->module, .build_id = address->build_id, .offset = address->offset};
        if (!*site.build_id && what == MT_REMEMBER_BY_BUILD_ID)
            continue;
        bool is_kept = place->line > 0 || what == MT_REMEMBER_ALL;
        if (!is_kept && place->offset > 0)
            MT_TRY(mt_frame_index_is_lost(fold->frames,
                                          &(mt_module_row){site.module, site.build_id}, &is_kept));
        if (is_kept)
            MT_TRY(mt_places_remember(&fold->places, &site, place));
    }
    return MT_OK;
}

static mt_status describe_job(mt_fold *fold, const mt_rank_info *rank)
{
    mt_job *job = fold->job;
    job->info.ranks = rank->world_size;
    MT_TRY(mt_job_keep(job, rank->command, &job->info.command));
    MT_TRY(mt_job_keep(job, rank->mpi_library, &job->info.mpi_library));
    MT_TRY(mt_job_keep(job, rank->tool_version, &job->info.tool_version));
    MT_TRY(mt_job_keep(job, rank->job_id, &job->info.job_id));
    return mt_places_date(&fold->places, rank->launch_epoch_ns);
}

static mt_status find_node(mt_fold *fold, const mt_rank_info *rank, int32_t *node)
{
    mt_job *job = fold->job;
    size_t row;
    MT_TRY(mt_index_find_text(&fold->nodes, &row, rank->host));
    if (row == job->nodes.count) {
        MT_TRY(MT_APPEND(&job->nodes, .wire_sent = MT_ABSENT, .wire_received = MT_ABSENT,
                         .energy_uj = MT_ABSENT));
        MT_TRY(MT_APPEND(&fold->launches, (int32_t)row, rank->launch_epoch_ns));
        MT_TRY(mt_job_keep(job, rank->host, &job->nodes.rows[row].name));
    }
    job->nodes.rows[row].ranks++;
    *node = (int32_t)row;
    return MT_OK;
}

static mt_status add_threads(mt_job *job, const mt_profile *profile)
{
    MT_EACH (thread, &profile->threads) {
        const char *name, *cpus;
        MT_TRY(mt_job_keep(job, thread->name, &name));
        MT_TRY(mt_job_keep(job, thread->cpus, &cpus));
        MT_TRY(MT_APPEND(&job->threads, profile->info.rank,
                         (int32_t)(thread - profile->threads.rows), thread->os_id, thread->role,
                         name, cpus, MAX(mt_minus(thread->start_ns, profile->info.start_ns), 0),
                         MAX(thread->mpi_preempted_ns, MT_ABSENT)));
    }
    return MT_OK;
}

static mt_status add_regions(mt_fold *fold, const mt_profile *profile)
{
    mt_job *job = fold->job;
    MT_EACH (region, &profile->regions) {
        size_t row;
        MT_TRY(mt_index_find_text(&fold->regions, &row, region->name));
        if (row == job->regions.count) {
            MT_TRY(MT_APPEND(&job->regions, 0));
            MT_TRY(mt_job_keep(job, region->name, &job->regions.rows[row].name));
        }
        MT_TRY(MT_APPEND(&job->rank_regions, profile->info.rank, (int32_t)row,
                         MAX(region->calls, MT_ABSENT), MAX(region->duration_ns, MT_ABSENT),
                         MAX(region->mpi_ns, MT_ABSENT)));
    }
    return MT_OK;
}

/* Of the local group. */
static mt_rank_list list_members(const mt_profile *profile, const mt_comm_row *comm)
{
    mt_rank_list list = {0};
    int64_t left = comm->size;
    for (int64_t i = 0; i < comm->ranges && left > 0; i++) {
        const mt_range_row *range = &profile->members.rows[comm->first_range + i];
        int32_t count = (int32_t)MIN(range->count, left);
        left -= count;
        if (range->first < 0 || count <= 0)
            continue;
        if (range->stride == 1)
            mt_rank_list_add_range(&list, range->first, range->first + count - 1);
        else
            for (int32_t member = 0; member < count && !list.cut; member++)
                mt_rank_list_add(&list, range->first + member * range->stride);
    }
    return list;
}

static mt_status add_comms(mt_fold *fold, const mt_profile *profile)
{
    mt_job *job = fold->job;
    MT_EACH (comm, &profile->comms) {
        size_t row;
        MT_TRY(mt_index_find(&fold->comms, &row, "%" PRIx64, comm->key));
        if (row == job->comms.count) {
            mt_rank_list members = list_members(profile, comm);
            MT_TRY(MT_APPEND(&job->comms, comm->key, "", "", comm->size, comm->remote_size));
            MT_TRY(mt_job_keep(job, members.text, &job->comms.rows[row].members));
        }
        if (!*job->comms.rows[row].name)
            MT_TRY(mt_job_keep(job, comm->name, &job->comms.rows[row].name));
    }
    return MT_OK;
}

static mt_status add_pending(mt_job *job, const mt_profile *profile)
{
    int32_t rank = profile->info.rank;
    MT_EACH (call, &profile->pending)
        MT_TRY(MT_APPEND(&job->pending, rank, call->thread, mt_job_site_of(job, rank, call->site),
                         call->kind, call->peer, call->tag, MAX(call->duration_ns, 0),
                         call->polls));
    return MT_OK;
}

static void find_last_call(const mt_job *job, const mt_profile *profile, mt_job_rank *rank)
{
    rank->last_site = MT_ABSENT;
    rank->last_end_ns = MT_ABSENT;
    MT_EACH (call, &profile->last_calls)
        if (call->end_ns > rank->last_end_ns) {
            rank->last_site = mt_job_site_of(job, rank->rank, call->site);
            rank->last_end_ns = call->end_ns;
        }
}

static mt_status add_code(mt_fold *fold, const mt_profile *profile)
{
    int32_t *frames;
    mt_status status = mt_frame_index_map(fold->frames, profile, &frames);
    if (status == MT_OK)
        status = mt_fold_code(fold, profile, frames);
    if (status == MT_OK)
        status = mt_groups_add(&fold->groups, fold->job, profile, frames);
    if (status == MT_OK)
        return mt_job_input_take_frames(&fold->timeline, profile, frames);
    free(frames);
    return status;
}

static int64_t if_measured(int64_t figure)
{
    return figure > 0 ? figure : MT_ABSENT;
}

mt_status mt_fold_rank(mt_fold *fold, const mt_profile *profile)
{
    mt_job *job = fold->job;
    const mt_rank_info *info = &profile->info;
    if (job->ranks.count == 0)
        MT_TRY(describe_job(fold, info));
    MT_TRY(MT_APPEND(&job->ranks, .rank = info->rank, .pid = info->pid, .ending = info->ending,
                     .start_ns = info->start_ns, .start_cpu = info->start_cpu,
                     .end_cpu = info->end_cpu, .preemptions = info->preemptions,
                     .end_signal = info->end_signal, .exit_status = info->exit_status,
                     .died_ns = if_measured(info->died_ns),
                     .startup_ns = if_measured(info->startup_ns),
                     .peak_rss_bytes = if_measured(info->peak_rss_bytes),
                     .sample_period_ns = if_measured(info->sample_period_ns)));
    mt_job_rank *rank = &job->ranks.rows[job->ranks.count - 1];
    MT_TRY(mt_job_keep(job, info->cpus, &rank->cpus));
    MT_TRY(mt_job_keep(job, info->allowed_cpus, &rank->allowed_cpus));
    MT_TRY(find_node(fold, info, &rank->node));
    MT_TRY(mt_fold_sites(fold, profile, rank));
    find_last_call(job, profile, rank);
    mt_finalizing_add(&fold->finalizing, profile);
    mt_times_split(rank, profile);
    fold->lacks_tool_cost |= info->call_cost_outside_ns < 0;
    MT_TRY(mt_fold_traffic(fold, profile));
    MT_TRY(add_threads(job, profile));
    MT_TRY(add_regions(fold, profile));
    MT_TRY(add_comms(fold, profile));
    MT_TRY(add_pending(job, profile));
    MT_TRY(mt_fold_counters(fold, profile, rank));
    return add_code(fold, profile);
}

static int by_launch(const void *first, const void *second)
{
    const mt_fold_launch *a = first, *b = second;
    return MT_ORDER(a->epoch_ns, b->epoch_ns);
}

/* The median, since a node's real-time clock can be wrong. Of two, that of the earlier node. */
static int64_t launch_time(mt_fold *fold)
{
    MT_SORT(&fold->launches, by_launch);
    const mt_fold_launch *lower = &fold->launches.rows[(fold->launches.count - 1) / 2];
    const mt_fold_launch *upper = &fold->launches.rows[fold->launches.count / 2];
    return (lower->node < upper->node ? lower : upper)->epoch_ns;
}

static mt_status remark(void *job, const char *text)
{
    return mt_job_note_add(job, MT_NOTE_REMARK, "%s", text);
}

mt_status mt_fold_finish(mt_fold *fold)
{
    mt_job *job = fold->job;
    job->info.launch_epoch_ns = launch_time(fold);
    if (mt_finalizing_is_over(&fold->finalizing))
        MT_EACH (rank, &job->ranks)
            rank->ending = MT_ENDING_FINALIZED;
    mt_times_add_up(job, !fold->lacks_tool_cost);
    mt_fold_finish_traffic(job);
    mt_fold_finish_counters(fold);
    mt_groups_finish(&fold->groups, job);
    MT_TRY(mt_fold_finish_code(fold));
    MT_TRY(mt_job_input_finish(&fold->timeline, job));
    return mt_places_troubles(fold->places, remark, job);
}

void mt_fold_free(mt_fold *fold)
{
    mt_index **indexes[] = {&fold->nodes,         &fold->functions,      &fold->sites,
                            &fold->addresses,     &fold->events,         &fold->network,
                            &fold->regions,       &fold->comms,          &fold->sizes,
                            &fold->site_counters, &fold->region_counters};
    for (size_t i = 0; i < MT_COUNT(indexes); i++)
        mt_index_free(indexes[i]);
    mt_places_free(&fold->places);
    free(fold->launches.rows);
    free(fold->event_rows.rows);
    free(fold->is_energy.rows);
    mt_frame_index_close(fold->frames);
    mt_hash_free(&fold->paths);
    mt_groups_free(&fold->groups);
    mt_job_input_free(&fold->timeline);
}
