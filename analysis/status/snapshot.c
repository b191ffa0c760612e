#include "status/snapshot.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/pool.h"
#include "base/text.h"
#include "model/run.h"
#include "status/standing.h"
#include "trace/rank_file.h"

enum { MOST_START_SKEW_NS = 250000000 }; /* between the returns of MPI_Init */
enum { MAX_TRAFFIC_ROWS = 8 << 20 };     /* all pairs of 2,900 ranks */

typedef struct {
    mt_snapshot *snapshot;
    const mt_profile *profile;
    mt_places **places;
} reading;

static int64_t last_known_ns(const mt_rank_info *info)
{
    return MAX(MAX(info->seen_ns, info->end_ns), info->died_ns);
}

/* A name may hold anything, even a line break. */
static const char *keep_text(mt_snapshot *snapshot, const char *text)
{
    char *copy = mt_pool_print(&snapshot->texts, "%s", text);
    if (copy)
        mt_text_defuse(copy);
    return copy;
}

mt_status mt_snapshot_add_site(mt_snapshot *snapshot, const char *function, const mt_place *place,
                               int32_t *site)
{
    char text[MT_PLACE_TEXT_SIZE];
    size_t index;
    mt_place_text(place, text);
    MT_TRY(mt_index_find(&snapshot->site_index, &index, "%s" MT_AND "%s", function, text));
    *site = (int32_t)index;
    if (index < snapshot->sites.count)
        return MT_OK;
    const char *name = keep_text(snapshot, function), *where = keep_text(snapshot, text);
    return name && where ? MT_APPEND(&snapshot->sites, name, where) : mt_fail_memory();
}

static mt_status take_site(const reading *in, int32_t own_site, int32_t *site)
{
    *site = MT_SNAPSHOT_NONE;
    if (own_site < 0 || (size_t)own_site >= in->profile->sites.count)
        return MT_OK;
    const mt_site_row *row = &in->profile->sites.rows[own_site];
    mt_place place;
    MT_TRY(mt_places_find(in->places, row, &place));
    return mt_snapshot_add_site(in->snapshot, row->function, &place, site);
}

static mt_status take_members(const reading *in, const mt_comm_row *own, mt_snapshot_comm *comm)
{
    mt_snapshot *snapshot = in->snapshot;
    comm->name = *own->name ? keep_text(snapshot, own->name)
                            : mt_pool_print(&snapshot->texts, "a communicator of %" PRId64 " ranks",
                                            (int64_t)own->size + own->remote_size);
    if (!comm->name)
        return mt_fail_memory();
    comm->first_range = snapshot->members.count;
    MT_SLICE (range, &in->profile->members, own->first_range, own->ranges)
        if (range->first >= 0)
            MT_TRY(MT_APPEND(&snapshot->members, range->first, range->count, range->stride));
    comm->ranges = snapshot->members.count - comm->first_range;
    return MT_OK;
}

static mt_status take_comm(const reading *in, uint32_t id, bool is_waited_on, int32_t *comm)
{
    const mt_comm_row *own = mt_profile_comm(in->profile, id);
    size_t index;
    *comm = MT_SNAPSHOT_NONE;
    if (!own)
        return MT_OK;
    MT_TRY(mt_index_find(&in->snapshot->comm_index, &index, "%" PRIx64, own->key));
    mt_snapshot_comm *row = mt_array_at(&in->snapshot->comms, index);
    if (!row)
        return mt_fail_memory();
    *comm = (int32_t)index;
    return is_waited_on && !row->name ? take_members(in, own, row) : MT_OK;
}

static mt_status take_op(const reading *in, const mt_pending_row *row)
{
    int32_t site, comm;
    MT_TRY(take_site(in, row->post_site < 0 ? row->site : row->post_site, &site));
    MT_TRY(take_comm(in, row->comm, true, &comm));
    return MT_APPEND(&in->snapshot->ops, .kind = (mt_op_kind)row->kind, .site = site, .comm = comm,
                     .peer = row->peer, .tag = row->tag, .bytes = row->bytes,
                     .sequence = row->sequence);
}

/* The rows of one call follow each other. */
static mt_status take_calls(const reading *in)
{
    mt_snapshot *snapshot = in->snapshot;
    MT_EACH (row, &in->profile->pending) {
        if (row == in->profile->pending.rows || row[-1].thread != row->thread) {
            int32_t site;
            MT_TRY(take_site(in, row->site, &site));
            MT_TRY(MT_APPEND(&snapshot->threads, .rank = in->profile->info.rank,
                             .thread = row->thread, .site = site, .is_in_mpi = true,
                             .polls = row->polls, .duration_ns = MAX(row->duration_ns, 0),
                             .unlisted_ops = MAX(row->operations, 0),
                             .first_op = snapshot->ops.count));
        }
        mt_snapshot_thread *thread = &snapshot->threads.rows[snapshot->threads.count - 1];
        if (row->kind == MT_OP_NONE || thread->ops == MT_MAX_AWAITED)
            continue;
        MT_TRY(take_op(in, row));
        thread->ops++;
        thread->unlisted_ops -= thread->unlisted_ops > 0;
    }
    return MT_OK;
}

/* Of the threads outside MPI, the one that called it last, or NULL. */
static mt_status find_last_call(const mt_profile *profile, const mt_last_call_row **last)
{
    MT_ARRAY(bool) is_in_mpi = {0};
    *last = NULL;
    MT_EACH (row, &profile->pending) {
        bool *flag = mt_array_at(&is_in_mpi, (size_t)row->thread);
        if (!flag) {
            free(is_in_mpi.rows);
            return mt_fail_memory();
        }
        *flag = true;
    }
    MT_EACH (row, &profile->last_calls)
        if (!(is_in_mpi.rows && (size_t)row->thread < is_in_mpi.count &&
              is_in_mpi.rows[row->thread]) &&
            (!*last || row->end_ns > (*last)->end_ns))
            *last = row;
    free(is_in_mpi.rows);
    return MT_OK;
}

static mt_status take_standing(const reading *in, int64_t since_ns, mt_snapshot_thread *thread)
{
    mt_standing found;
    char text[sizeof found.place + 64];
    if (in->profile->info.ending == MT_ENDING_FINALIZED)
        return MT_OK;
    MT_TRY(mt_standing_find(in->profile, thread->thread, since_ns, in->places, &found));
    if (!*found.place)
        return MT_OK;
    snprintf(text, sizeof text, "%s%s%s", found.doing, *found.doing ? " " : "", found.place);
    thread->standing_age_ns = MAX(mt_minus(last_known_ns(&in->profile->info), found.time_ns), 0);
    return (thread->standing = keep_text(in->snapshot, text)) ? MT_OK : mt_fail_memory();
}

/* One thread stands for all that are outside MPI. */
static mt_status take_last_call(const reading *in)
{
    const mt_profile *profile = in->profile;
    const mt_last_call_row *last;
    MT_TRY(find_last_call(profile, &last));
    if (!last && profile->pending.count)
        return MT_OK;
    int32_t site;
    MT_TRY(take_site(in, last ? last->site : MT_SNAPSHOT_NONE, &site));
    int64_t since_ns = last ? last->end_ns : profile->info.start_ns;
    MT_TRY(MT_APPEND(&in->snapshot->threads, .rank = profile->info.rank, .site = site,
                     .thread = last ? last->thread : 0,
                     .duration_ns = MAX(mt_minus(last_known_ns(&profile->info), since_ns), 0)));
    return take_standing(in, since_ns,
                         &in->snapshot->threads.rows[in->snapshot->threads.count - 1]);
}

static mt_status take_steps(const reading *in)
{
    MT_EACH (row, &in->profile->progress) {
        int32_t site, comm;
        MT_TRY(take_site(in, row->site, &site));
        MT_TRY(take_comm(in, row->comm, false, &comm));
        MT_TRY(MT_APPEND(&in->snapshot->steps, comm, site, row->sequence));
    }
    return MT_OK;
}

static int by_peer(const void *a, const void *b)
{
    return MT_ORDER(((const mt_snapshot_traffic *)a)->peer, ((const mt_snapshot_traffic *)b)->peer);
}

static mt_status take_traffic(const reading *in, mt_snapshot_rank *rank)
{
    mt_snapshot *snapshot = in->snapshot;
    rank->has_traffic = !in->profile->info.damaged && !in->profile->info.paused_ns &&
                        snapshot->traffic.count + in->profile->peers.count <= MAX_TRAFFIC_ROWS;
    if (!rank->has_traffic)
        return MT_OK;
    rank->first_traffic = snapshot->traffic.count;
    rank->traffics = in->profile->peers.count;
    MT_EACH (row, &in->profile->peers)
        MT_TRY(
            MT_APPEND(&snapshot->traffic, row->peer, row->messages_sent, row->messages_received));
    MT_SORT_FROM(&snapshot->traffic, rank->first_traffic, by_peer);
    return MT_OK;
}

static mt_rank_state state_of(int32_t ending, int32_t exit_status)
{
    switch (ending) {
    case MT_ENDING_FINALIZED:
        return MT_RANK_FINALIZED;
    case MT_ENDING_ABORTED:
        return MT_RANK_ABORTED;
    case MT_ENDING_EXITED:
        return MT_RANK_EXITED;
    case MT_ENDING_RUNNING:
        return MT_RANK_ALIVE;
    default:
        return exit_status ? MT_RANK_EXITED : MT_RANK_SILENT;
    }
}

void mt_snapshot_set_end(mt_snapshot_rank *rank, int32_t ending, int64_t seen_ns,
                         const int64_t *died_ns)
{
    /* The launcher may end the others before a process that aborts or exits is gone. */
    bool told_its_end = ending == MT_ENDING_ABORTED || ending == MT_ENDING_EXITED;
    rank->state = state_of(ending, rank->exit_status);
    rank->is_end_seen = told_its_end || died_ns;
    rank->end_ns = died_ns && !told_its_end ? *died_ns : seen_ns;
}

/* What takes a rank's times to the first rank's real-time clock. A node whose own is wrong is
 * aligned by the return of MPI_Init. */
static int64_t clock_offset_ns(const mt_snapshot *snapshot, const mt_rank_info *info)
{
    int64_t by_start_ns = mt_minus(snapshot->first_start_epoch_ns, info->start_ns);
    int64_t skew_ns = mt_minus(by_start_ns, info->epoch_offset_ns);
    bool is_wrong = info->start_ns != -1 && strcmp(info->host, snapshot->first_host) != 0 &&
                    (skew_ns > MOST_START_SKEW_NS || skew_ns < -MOST_START_SKEW_NS);
    return is_wrong ? by_start_ns : info->epoch_offset_ns;
}

static mt_status take_first(mt_snapshot *snapshot, const mt_rank_info *info)
{
    snapshot->first_start_epoch_ns = mt_plus(info->start_ns, info->epoch_offset_ns);
    snapshot->command = keep_text(snapshot, info->command);
    snapshot->first_host = mt_pool_copy(&snapshot->texts, info->host, SIZE_MAX);
    return snapshot->command && snapshot->first_host ? MT_OK : mt_fail_memory();
}

mt_status mt_snapshot_add(mt_snapshot *snapshot, const mt_profile *profile, mt_places **places,
                          int64_t read_after_ns)
{
    const mt_rank_info *info = &profile->info;
    const reading in = {snapshot, profile, places};
    if (info->rank < 0 || info->rank >= info->world_size)
        return mt_fail(MT_ERR_CORRUPT, "rank %d is not among %d", info->rank, info->world_size);
    if (!snapshot->command)
        MT_TRY(take_first(snapshot, info));
    if (!mt_array_at(&snapshot->ranks, (size_t)info->world_size - 1))
        return mt_fail_memory();
    mt_snapshot_rank *rank = &snapshot->ranks.rows[info->rank];
    *rank = (mt_snapshot_rank){
        .end_signal = info->end_signal,
        .exit_status = info->exit_status,
        .seen_epoch_ns = mt_plus(info->seen_ns, info->epoch_offset_ns),
        .ran_ns = info->start_ns == -1 ? 0 : MAX(mt_minus(last_known_ns(info), info->start_ns), 0),
        .read_after_ns = read_after_ns,
        .first_thread = snapshot->threads.count,
        .first_step = snapshot->steps.count};
    int64_t offset_ns = clock_offset_ns(snapshot, info),
            died_ns = mt_plus(info->died_ns, offset_ns);
    mt_snapshot_set_end(rank, info->ending, mt_plus(MAX(info->seen_ns, info->end_ns), offset_ns),
                        info->died_ns > 0 ? &died_ns : NULL);
    mt_finalizing_add(&snapshot->finalizing, profile);
    MT_TRY(take_calls(&in));
    MT_TRY(take_last_call(&in));
    MT_TRY(take_steps(&in));
    rank->threads = snapshot->threads.count - rank->first_thread;
    rank->steps = snapshot->steps.count - rank->first_step;
    return take_traffic(&in, rank);
}

static mt_status read_rank(mt_snapshot *snapshot, mt_run *run, const mt_run_file *file,
                           mt_places **places, int64_t read_after_ns)
{
    mt_profile profile;
    if (mt_run_profile(run, file, &profile) != MT_OK) {
        if (!snapshot->unreadable++)
            snapshot->trouble = keep_text(snapshot, mt_error_text());
        return snapshot->trouble ? MT_OK : mt_fail_memory();
    }
    mt_status status = mt_run_admit(run, file, &profile.info);
    if (status == MT_OK)
        status = mt_places_date(places, profile.info.launch_epoch_ns);
    if (status == MT_OK)
        status = mt_snapshot_add(snapshot, &profile, places, read_after_ns);
    mt_profile_free(&profile);
    return status;
}

mt_status mt_snapshot_read(mt_snapshot *snapshot, const char *directory, mt_places **places)
{
    mt_run run;
    MT_TRY(mt_run_open(directory, &run));
    mt_status status = mt_run_require_ranks(&run);
    int64_t began_ns = mt_clock_node_ns();
    for (size_t i = 0; i < run.files.count && status == MT_OK; i++)
        status =
            read_rank(snapshot, &run, &run.files.rows[i], places, mt_clock_node_ns() - began_ns);
    mt_run_close(&run);
    if (status == MT_OK && !snapshot->ranks.count)
        return mt_fail(MT_ERR_CORRUPT, "%s", snapshot->trouble);
    if (mt_finalizing_is_over(&snapshot->finalizing))
        MT_EACH (rank, &snapshot->ranks)
            rank->state = MT_RANK_FINALIZED;
    return status;
}

void mt_snapshot_free(mt_snapshot *snapshot)
{
    void *tables[] = {snapshot->ranks.rows,   snapshot->threads.rows, snapshot->ops.rows,
                      snapshot->steps.rows,   snapshot->traffic.rows, snapshot->sites.rows,
                      snapshot->members.rows, snapshot->comms.rows};
    for (size_t i = 0; i < MT_COUNT(tables); i++)
        free(tables[i]);
    mt_index_free(&snapshot->site_index);
    mt_index_free(&snapshot->comm_index);
    mt_pool_free(&snapshot->texts);
    *snapshot = (mt_snapshot){0};
}

const char *mt_snapshot_function(const mt_snapshot *snapshot, int32_t site)
{
    return site == MT_SNAPSHOT_NONE ? "" : snapshot->sites.rows[site].function;
}

void mt_snapshot_print_site(FILE *out, const mt_snapshot *snapshot, int32_t site)
{
    if (site == MT_SNAPSHOT_NONE)
        fputs("an unknown call", out);
    else
        fprintf(out, "%s at %s", snapshot->sites.rows[site].function,
                snapshot->sites.rows[site].place);
}

size_t mt_snapshot_count(const mt_snapshot *snapshot, mt_rank_state state)
{
    size_t count = 0;
    MT_EACH (rank, &snapshot->ranks)
        count += rank->state == state;
    return count;
}
