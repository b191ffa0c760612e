#include "model/fold.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "model/rank_list.h"
#include "model/rows.h"

static mt_status describe_job(mt_fold *fold, const mt_rank_info *rank)
{
    mt_job *job = fold->job;
    job->info.ranks = rank->world_size;
    job->info.launch_epoch_ns = rank->launch_epoch_ns;
    MT_TRY(mt_job_keep(job, rank->command, &job->info.command));
    MT_TRY(mt_job_keep(job, rank->mpi_library, &job->info.mpi_library));
    MT_TRY(mt_job_keep(job, rank->tool_version, &job->info.tool_version));
    MT_TRY(mt_job_keep(job, rank->job_id, &job->info.job_id));
    return mt_places_date(&fold->places, rank->launch_epoch_ns);
}

static mt_status find_node(mt_fold *fold, const char *host, int32_t *node)
{
    mt_job *job = fold->job;
    size_t row;
    MT_TRY(mt_index_find(&fold->nodes, &row, "%s", host));
    if (row == job->nodes.count) {
        MT_TRY(MT_APPEND(&job->nodes, .wire_sent = MT_ABSENT, .wire_received = MT_ABSENT));
        MT_TRY(mt_job_keep(job, host, &job->nodes.rows[row].name));
    }
    job->nodes.rows[row].ranks++;
    *node = (int32_t)row;
    return MT_OK;
}

static void set_times(mt_job_rank *rank, const mt_rank_info *info)
{
    rank->wall_ns = rank->mpi_ns = rank->compute_ns = rank->tool_ns = rank->paused_ns = MT_ABSENT;
    rank->overhead_ns = rank->timeline_ns = MT_ABSENT;
    if (info->start_ns == -1 || info->end_ns < info->start_ns)
        return;
    rank->wall_ns = mt_minus(info->end_ns, info->start_ns);
    rank->mpi_ns = MAX(info->mpi_ns, 0);
    rank->tool_ns = MAX(info->tool_ns, 0);
    rank->paused_ns = MAX(info->paused_ns, 0);
    int64_t other_ns = mt_plus(mt_plus(rank->mpi_ns, rank->tool_ns), rank->paused_ns);
    rank->compute_ns = MAX(rank->wall_ns - other_ns, 0);
    double calls_ns = (double)MAX(info->call_cost_ns, 0) * (double)rank->calls;
    rank->overhead_ns = mt_plus(rank->tool_ns, (int64_t)fmin(calls_ns, (double)rank->wall_ns / 2));
    if (info->profile_mode)
        rank->timeline_ns = 0;
    else if (info->timeline_end_ns == -1)
        rank->timeline_ns = rank->wall_ns;
    else
        rank->timeline_ns = MAX(mt_minus(info->timeline_end_ns, info->start_ns), 0);
}

static int by_receiver(const void *a, const void *b)
{
    return MT_ORDER(((const mt_job_pair *)a)->receiver, ((const mt_job_pair *)b)->receiver);
}

static mt_status add_messages(mt_fold *fold, const mt_profile *profile)
{
    mt_job *job = fold->job;
    size_t first = job->matrix.count;
    MT_EACH (peer, &profile->peers) {
        mt_add(&job->info.messages, peer->messages_sent);
        mt_add(&job->info.message_bytes, peer->bytes_sent);
        if (peer->peer >= 0 && peer->messages_sent > 0)
            MT_TRY(MT_APPEND(&job->matrix, profile->info.rank, peer->peer, peer->messages_sent,
                             peer->bytes_sent));
    }
    MT_SORT_FROM(&job->matrix, first, by_receiver);

    MT_EACH (size, &profile->sizes) {
        size_t row;
        MT_TRY(mt_index_find(&fold->sizes, &row, "%" PRId64, size->min_bytes));
        if (row == job->sizes.count)
            MT_TRY(MT_APPEND(&job->sizes, .min_bytes = size->min_bytes));
        mt_add(&job->sizes.rows[row].messages, size->messages);
        mt_add(&job->sizes.rows[row].bytes, size->bytes);
    }
    return MT_OK;
}

static mt_status add_threads(mt_job *job, const mt_profile *profile)
{
    MT_EACH (thread, &profile->threads) {
        const char *name;
        MT_TRY(mt_job_keep(job, thread->name, &name));
        MT_TRY(MT_APPEND(&job->threads, profile->info.rank,
                         (int32_t)(thread - profile->threads.rows), thread->os_id, thread->role,
                         name));
    }
    return MT_OK;
}

static mt_status add_regions(mt_fold *fold, const mt_profile *profile)
{
    mt_job *job = fold->job;
    MT_EACH (region, &profile->regions) {
        size_t row;
        MT_TRY(mt_index_find(&fold->regions, &row, "%s", region->name));
        if (row == job->regions.count) {
            MT_TRY(MT_APPEND(&job->regions, 0));
            MT_TRY(mt_job_keep(job, region->name, &job->regions.rows[row].name));
        }
        MT_TRY(MT_APPEND(&fold->region_rows, (int32_t)row));
        MT_TRY(MT_APPEND(&job->rank_regions, profile->info.rank, (int32_t)row, region->calls,
                         region->duration_ns, region->mpi_ns));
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

mt_status mt_fold_rank(mt_fold *fold, const mt_profile *profile)
{
    mt_job *job = fold->job;
    const mt_rank_info *info = &profile->info;
    if (job->ranks.count == 0)
        MT_TRY(describe_job(fold, info));
    MT_TRY(MT_APPEND(&job->ranks, .rank = info->rank, .pid = info->pid, .ending = info->ending,
                     .start_ns = info->start_ns, .start_cpu = info->start_cpu,
                     .end_cpu = info->end_cpu, .preemptions = info->preemptions));
    mt_job_rank *rank = &job->ranks.rows[job->ranks.count - 1];
    MT_TRY(mt_job_keep(job, info->cpus, &rank->cpus));
    MT_TRY(find_node(fold, info->host, &rank->node));
    MT_TRY(mt_fold_sites(fold, profile, rank));
    set_times(rank, info);
    MT_TRY(add_messages(fold, profile));
    MT_TRY(add_threads(job, profile));
    MT_TRY(add_regions(fold, profile));
    MT_TRY(add_comms(fold, profile));
    MT_TRY(add_pending(job, profile));
    return mt_fold_counters(fold, profile, rank);
}

/* The POP model's efficiencies. Paused time is no part of the run that they judge. */
static void rate_efficiency(mt_job *job)
{
    double compute_sum_ns = 0, compute_max_ns = 0, run_ns = 0, overhead_sum_ns = 0, ranks = 0;
    mt_job_info *info = &job->info;
    info->wall_ns = MT_ABSENT;
    MT_EACH (rank, &job->ranks) {
        if (rank->wall_ns == MT_ABSENT)
            continue;
        ranks++;
        compute_sum_ns += (double)rank->compute_ns;
        compute_max_ns = fmax(compute_max_ns, (double)rank->compute_ns);
        run_ns = fmax(run_ns, (double)(rank->wall_ns - rank->paused_ns));
        overhead_sum_ns += (double)rank->overhead_ns;
        info->wall_ns = MAX(info->wall_ns, rank->wall_ns);
    }
    info->overhead_ns = ranks ? (int64_t)fmin(overhead_sum_ns / ranks, 0x1p62) : MT_ABSENT;
    info->load_balance = compute_max_ns > 0 ? compute_sum_ns / ranks / compute_max_ns : NAN;
    info->communication_efficiency = run_ns > 0 ? compute_max_ns / run_ns : NAN;
    info->parallel_efficiency = run_ns > 0 ? compute_sum_ns / ranks / run_ns : NAN;
    info->serialisation_efficiency = info->transfer_efficiency = NAN;
}

static void count_bytes_between_nodes(mt_job *job)
{
    MT_EACH (pair, &job->matrix) {
        const mt_job_rank *sender = mt_job_find_rank(job, pair->sender);
        const mt_job_rank *receiver = mt_job_find_rank(job, pair->receiver);
        if (receiver && receiver->node != sender->node) {
            mt_add(&job->nodes.rows[sender->node].mpi_sent, pair->bytes);
            mt_add(&job->nodes.rows[receiver->node].mpi_received, pair->bytes);
        }
    }
}

static int by_size(const void *a, const void *b)
{
    return MT_ORDER(((const mt_size_row *)a)->min_bytes, ((const mt_size_row *)b)->min_bytes);
}

static mt_status remark(void *job, const char *text)
{
    return mt_job_note_add(job, MT_NOTE_REMARK, "%s", text);
}

mt_status mt_fold_finish(mt_fold *fold)
{
    mt_job *job = fold->job;
    MT_SORT(&job->sizes, by_size);
    rate_efficiency(job);
    count_bytes_between_nodes(job);
    mt_fold_finish_counters(job);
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
    free(fold->event_rows.rows);
    free(fold->region_rows.rows);
}
