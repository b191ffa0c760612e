#include "report/status/scene.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/pool.h"
#include "base/text.h"
#include "model/run.h"
#include "trace/rank_file.h"

enum { MAX_TRAFFIC_ROWS = 8 << 20 }; /* all pairs of 2,900 ranks */

typedef struct {
    mt_scene *scene;
    const mt_profile *profile;
    mt_places **places;
} intake;

/* A name may hold anything, even a line break. */
static const char *keep_text(mt_scene *scene, const char *text)
{
    char *copy = mt_pool_print(&scene->texts, "%s", text);
    if (copy)
        mt_text_defuse(copy);
    return copy;
}

static mt_status take_site(const intake *in, int32_t own_site, int32_t *site)
{
    mt_scene *scene = in->scene;
    *site = MT_SCENE_NONE;
    if (own_site < 0 || (size_t)own_site >= in->profile->sites.count)
        return MT_OK;
    const mt_site_row *row = &in->profile->sites.rows[own_site];
    mt_place place;
    char text[MT_PLACE_TEXT_SIZE];
    size_t index;
    MT_TRY(mt_places_find(in->places, row, &place));
    mt_place_text(&place, text);
    MT_TRY(mt_index_find(&scene->site_index, &index, "%s" MT_AND "%s", row->function, text));
    *site = (int32_t)index;
    if (index < scene->sites.count)
        return MT_OK;
    const char *function = keep_text(scene, row->function);
    const char *where = keep_text(scene, text);
    return function && where ? MT_APPEND(&scene->sites, function, where) : mt_fail_memory();
}

static mt_status take_members(const intake *in, const mt_comm_row *own, mt_scene_comm *comm)
{
    mt_scene *scene = in->scene;
    comm->name = *own->name ? keep_text(scene, own->name)
                            : mt_pool_print(&scene->texts, "a communicator of %" PRId64 " ranks",
                                            (int64_t)own->size + own->remote_size);
    if (!comm->name)
        return mt_fail_memory();
    comm->first_range = scene->members.count;
    MT_SLICE (range, &in->profile->members, own->first_range, own->ranges)
        if (range->first >= 0)
            MT_TRY(MT_APPEND(&scene->members, range->first, range->count, range->stride));
    comm->ranges = scene->members.count - comm->first_range;
    return MT_OK;
}

static mt_status take_comm(const intake *in, uint32_t id, bool is_waited_on, int32_t *comm)
{
    const mt_comm_row *own = mt_profile_comm(in->profile, id);
    size_t index;
    *comm = MT_SCENE_NONE;
    if (!own)
        return MT_OK;
    MT_TRY(mt_index_find(&in->scene->comm_index, &index, "%" PRIx64, own->key));
    mt_scene_comm *row = mt_array_at(&in->scene->comms, index);
    if (!row)
        return mt_fail_memory();
    *comm = (int32_t)index;
    return is_waited_on && !row->name ? take_members(in, own, row) : MT_OK;
}

static mt_status take_op(const intake *in, const mt_pending_row *row)
{
    int32_t site, comm;
    MT_TRY(take_site(in, row->post_site < 0 ? row->site : row->post_site, &site));
    MT_TRY(take_comm(in, row->comm, true, &comm));
    return MT_APPEND(&in->scene->ops, .kind = (mt_op_kind)row->kind, .site = site, .comm = comm,
                     .peer = row->peer, .tag = row->tag, .bytes = row->bytes,
                     .sequence = row->sequence);
}

/* The rows of one call follow each other. */
static mt_status take_calls(const intake *in)
{
    mt_scene *scene = in->scene;
    MT_EACH (row, &in->profile->pending) {
        if (row == in->profile->pending.rows || row[-1].thread != row->thread) {
            int32_t site;
            MT_TRY(take_site(in, row->site, &site));
            MT_TRY(MT_APPEND(&scene->threads, .rank = in->profile->info.rank, .thread = row->thread,
                             .site = site, .is_in_mpi = true, .polls = row->polls,
                             .duration_ns = MAX(row->duration_ns, 0),
                             .unlisted_ops = MAX(row->operations, 0),
                             .first_op = scene->ops.count));
        }
        mt_scene_thread *thread = &scene->threads.rows[scene->threads.count - 1];
        if (row->kind == MT_OP_NONE || thread->ops == MT_MAX_AWAITED)
            continue;
        MT_TRY(take_op(in, row));
        thread->ops++;
        thread->unlisted_ops -= thread->unlisted_ops > 0;
    }
    return MT_OK;
}

static bool is_pending(const mt_profile *profile, int32_t thread)
{
    MT_EACH (row, &profile->pending)
        if (row->thread == thread)
            return true;
    return false;
}

/* Of the threads outside MPI, the one that called it last stands for all. */
static mt_status take_last_call(const intake *in)
{
    const mt_profile *profile = in->profile;
    const mt_last_call_row *last = NULL;
    MT_EACH (row, &profile->last_calls)
        if (!is_pending(profile, row->thread) && (!last || row->end_ns > last->end_ns))
            last = row;
    if (!last && profile->pending.count)
        return MT_OK;
    int32_t site;
    MT_TRY(take_site(in, last ? last->site : MT_SCENE_NONE, &site));
    int64_t since_ns =
        mt_minus(profile->info.seen_ns, last ? last->end_ns : profile->info.start_ns);
    return MT_APPEND(&in->scene->threads, .rank = profile->info.rank, .site = site,
                     .thread = last ? last->thread : 0, .duration_ns = MAX(since_ns, 0));
}

static mt_status take_steps(const intake *in)
{
    MT_EACH (row, &in->profile->progress) {
        int32_t site, comm;
        MT_TRY(take_site(in, row->site, &site));
        MT_TRY(take_comm(in, row->comm, false, &comm));
        MT_TRY(MT_APPEND(&in->scene->steps, comm, site, row->sequence));
    }
    return MT_OK;
}

static int by_peer(const void *a, const void *b)
{
    return MT_ORDER(((const mt_scene_traffic *)a)->peer, ((const mt_scene_traffic *)b)->peer);
}

static mt_status take_traffic(const intake *in, mt_scene_rank *rank)
{
    mt_scene *scene = in->scene;
    rank->has_traffic = !in->profile->info.damaged && !in->profile->info.paused_ns &&
                        scene->traffic.count + in->profile->peers.count <= MAX_TRAFFIC_ROWS;
    if (!rank->has_traffic)
        return MT_OK;
    rank->first_traffic = scene->traffic.count;
    rank->traffics = in->profile->peers.count;
    MT_EACH (row, &in->profile->peers)
        MT_TRY(MT_APPEND(&scene->traffic, row->peer, row->messages_sent, row->messages_received));
    MT_SORT_FROM(&scene->traffic, rank->first_traffic, by_peer);
    return MT_OK;
}

static mt_fate fate_of(const mt_profile *profile)
{
    switch (profile->info.ending) {
    case MT_ENDING_FINALIZED:
        return MT_FATE_FINALIZED;
    case MT_ENDING_ABORTED:
        return MT_FATE_ABORTED;
    case MT_ENDING_EXITED:
        return MT_FATE_EXITED;
    default:
        return profile->info.ending == MT_ENDING_RUNNING ? MT_FATE_ALIVE : MT_FATE_SILENT;
    }
}

mt_status mt_scene_add(mt_scene *scene, const mt_profile *profile, mt_places **places,
                       int64_t read_after_ns)
{
    const mt_rank_info *info = &profile->info;
    const intake in = {scene, profile, places};
    if (info->rank < 0 || info->rank >= info->world_size)
        return mt_fail(MT_ERR_CORRUPT, "rank %d is not among %d", info->rank, info->world_size);
    if (!scene->command)
        scene->command = keep_text(scene, info->command);
    if (!scene->command || !mt_array_at(&scene->ranks, (size_t)info->world_size - 1))
        return mt_fail_memory();
    mt_scene_rank *rank = &scene->ranks.rows[info->rank];
    *rank = (mt_scene_rank){.fate = fate_of(profile),
                            .seen_epoch_ns = mt_plus(info->seen_ns, info->epoch_offset_ns),
                            .ran_ns = MAX(mt_minus(info->seen_ns, info->start_ns), 0),
                            .read_after_ns = read_after_ns,
                            .first_thread = scene->threads.count,
                            .first_step = scene->steps.count};
    MT_TRY(take_calls(&in));
    MT_TRY(take_last_call(&in));
    MT_TRY(take_steps(&in));
    rank->threads = scene->threads.count - rank->first_thread;
    rank->steps = scene->steps.count - rank->first_step;
    return take_traffic(&in, rank);
}

static mt_status read_rank(mt_scene *scene, mt_run *run, const mt_run_file *file,
                           mt_places **places, int64_t read_after_ns)
{
    mt_profile profile;
    if (mt_run_profile(run, file, &profile) != MT_OK) {
        if (!scene->unreadable++)
            scene->trouble = keep_text(scene, mt_error_text());
        return scene->trouble ? MT_OK : mt_fail_memory();
    }
    mt_status status = mt_run_admit(run, file, &profile.info);
    if (status == MT_OK)
        status = mt_places_date(places, profile.info.launch_epoch_ns);
    if (status == MT_OK)
        status = mt_scene_add(scene, &profile, places, read_after_ns);
    mt_profile_free(&profile);
    return status;
}

mt_status mt_scene_read(mt_scene *scene, const char *directory, mt_places **places)
{
    mt_run run;
    MT_TRY(mt_run_open(directory, &run));
    mt_status status = mt_run_require_ranks(&run);
    int64_t began_ns = mt_clock_node_ns();
    for (size_t i = 0; i < run.files.count && status == MT_OK; i++)
        status = read_rank(scene, &run, &run.files.rows[i], places, mt_clock_node_ns() - began_ns);
    mt_run_close(&run);
    if (status == MT_OK && !scene->ranks.count)
        return mt_fail(MT_ERR_CORRUPT, "%s", scene->trouble);
    return status;
}

void mt_scene_free(mt_scene *scene)
{
    void *tables[] = {scene->ranks.rows,   scene->threads.rows, scene->ops.rows,
                      scene->steps.rows,   scene->traffic.rows, scene->sites.rows,
                      scene->members.rows, scene->comms.rows};
    for (size_t i = 0; i < MT_COUNT(tables); i++)
        free(tables[i]);
    mt_index_free(&scene->site_index);
    mt_index_free(&scene->comm_index);
    mt_pool_free(&scene->texts);
    *scene = (mt_scene){0};
}

const char *mt_scene_function(const mt_scene *scene, int32_t site)
{
    return site == MT_SCENE_NONE ? "" : scene->sites.rows[site].function;
}

void mt_scene_print_site(FILE *out, const mt_scene *scene, int32_t site)
{
    if (site == MT_SCENE_NONE)
        fputs("an unknown call", out);
    else
        fprintf(out, "%s at %s", scene->sites.rows[site].function, scene->sites.rows[site].place);
}

size_t mt_scene_count(const mt_scene *scene, mt_fate fate)
{
    size_t count = 0;
    MT_EACH (rank, &scene->ranks)
        count += rank->fate == fate;
    return count;
}
