#include "author.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/rows.h"

enum { LONG_CALL_NS = 100000 };

static void must(mt_status status)
{
    if (status == MT_OK)
        return;
    mt_say("%s", mt_error_text());
    exit(EXIT_FAILURE);
}

static void *got(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

#define ROW(array, index) ((__typeof__((array)->rows))got(mt_array_at(array, (size_t)(index))))
#define NEW_ROW(array) ROW(array, (array)->count)

static const char *keep(author *rank, const char *text)
{
    return got(mt_pool_copy(&rank->profile.texts, text, PATH_MAX));
}

void author_begin(author *rank, const char *directory, mt_rank_info info)
{
    char path[PATH_MAX];
    *rank = (author){.busy_until_ns = info.start_ns};
    mkdir(directory, 0777);
    snprintf(path, sizeof path, "%s/rank-%06d.h5", directory, info.rank);
    must(mt_rank_create(path, &rank->writer));
    info.pid = 1000 + info.rank;
    info.host = keep(rank, info.host);
    info.command = info.mpi_library = info.job_id = "synthetic";
    info.launch_epoch_ns = info.start_ns + info.epoch_offset_ns;
    info.interval_ns = info.preemptions = info.start_cpu = info.end_cpu = -1;
    rank->profile.info = info;
    *NEW_ROW(&rank->profile.threads) =
        (mt_thread_row){.os_id = info.pid, .role = MT_THREAD_CALLER, .name = "main"};
    author_comm(rank,
                (mt_comm_row){WORLD_COMM, 1, info.world_size, .own_rank = info.rank, .ranges = 1,
                              .name = "MPI_COMM_WORLD"},
                &(mt_range_row){0, info.world_size, 1});
}

void author_site(author *rank, const char *function, uint64_t offset)
{
    *NEW_ROW(&rank->profile.sites) = (mt_site_row){keep(rank, function), "", "", .offset = offset};
}

void author_comm(author *rank, mt_comm_row comm, const mt_range_row *members)
{
    comm.first_range = (int64_t)rank->profile.members.count;
    *NEW_ROW(&rank->profile.comms) = comm;
    for (int64_t i = 0; i < comm.ranges; i++)
        *NEW_ROW(&rank->profile.members) = members[i];
}

void author_neighbor(author *rank, mt_neighbor_row neighbor)
{
    *NEW_ROW(&rank->profile.neighbors) = neighbor;
}

/* It comes after the calls. */
void author_pending(author *rank, mt_pending_row pending)
{
    mt_rank_info *info = &rank->profile.info;
    pending.post_site = pending.site;
    pending.duration_ns = info->end_ns - pending.start_ns;
    *NEW_ROW(&rank->profile.pending) = pending;
    if (pending.polls)
        return;
    info->mpi_ns += info->end_ns - MAX(pending.start_ns, rank->busy_until_ns);
    rank->busy_until_ns = info->end_ns;
}

void author_region(author *rank, const char *name)
{
    NEW_ROW(&rank->profile.regions)->name = keep(rank, name);
}

void author_count_call(author *rank, mt_call_row call)
{
    mt_rank_info *info = &rank->profile.info;
    mt_site_row *site = ROW(&rank->profile.sites, call.site);
    site->calls += MAX(call.polls, 1);
    site->duration_ns += call.duration_ns;
    site->polls += call.polls;
    site->poll_ns += call.polls ? call.duration_ns : 0;
    while (rank->profile.threads.count <= (size_t)call.thread)
        *NEW_ROW(&rank->profile.threads) = (mt_thread_row){.role = MT_THREAD_CALLER};
    int64_t end_ns = MIN(call.start_ns + call.duration_ns, info->end_ns);
    info->mpi_ns += MAX(end_ns - MAX(call.start_ns, rank->busy_until_ns), 0);
    rank->busy_until_ns = MAX(rank->busy_until_ns, end_ns);
}

int64_t author_call(author *rank, mt_call_row call)
{
    author_count_call(rank, call);
    must(mt_writer_append(rank->writer.streams[MT_STREAM_CALLS], &call, 1));
    return mt_writer_rows(rank->writer.streams[MT_STREAM_CALLS]) - 1;
}

static mt_peer_row *peer_row(author *rank, int32_t peer)
{
    for (size_t i = 0; i < rank->profile.peers.count; i++)
        if (rank->profile.peers.rows[i].peer == peer)
            return &rank->profile.peers.rows[i];
    mt_peer_row *added = NEW_ROW(&rank->profile.peers);
    added->peer = peer;
    return added;
}

static mt_progress_row *progress_row(author *rank, uint32_t comm)
{
    for (size_t i = 0; i < rank->profile.progress.count; i++)
        if (rank->profile.progress.rows[i].comm == comm)
            return &rank->profile.progress.rows[i];
    return NEW_ROW(&rank->profile.progress);
}

static void count_send(author *rank, const mt_op_row *op, mt_site_row *site)
{
    mt_peer_row *peer = peer_row(rank, op->peer);
    peer->messages_sent++;
    peer->bytes_sent += op->bytes_sent;
    site->messages_sent++;
    site->message_bytes += op->bytes_sent;
    int size_class = op->bytes_sent ? 64 - __builtin_clzll(op->bytes_sent) : 0;
    mt_size_row *size = ROW(&rank->profile.sizes, size_class);
    *size = (mt_size_row){INT64_C(1) << size_class >> 1, size->messages + 1,
                          size->bytes + op->bytes_sent};
}

void author_operation(author *rank, mt_op_row op, int32_t site)
{
    must(mt_writer_append(rank->writer.streams[MT_STREAM_OPERATIONS], &op, 1));
    if (op.flags & (MT_OP_PAUSED | MT_OP_CANCELLED) || site < 0)
        return;
    mt_site_row *totals = ROW(&rank->profile.sites, site);
    totals->bytes_sent += op.bytes_sent;
    totals->bytes_received += op.bytes_received;
    if (mt_op_is_collective(op.kind))
        *progress_row(rank, op.comm) = (mt_progress_row){op.comm, site, op.sequence};
    if (op.kind == MT_OP_SEND && op.peer >= 0)
        count_send(rank, &op, totals);
    if (op.kind == MT_OP_RECEIVE && op.peer >= 0) {
        peer_row(rank, op.peer)->messages_received++;
        peer_row(rank, op.peer)->bytes_received += op.bytes_received;
    }
}

void author_visit(author *rank, mt_visit_row visit)
{
    mt_region_row *region = ROW(&rank->profile.regions, visit.region);
    region->calls++;
    region->duration_ns += visit.duration_ns;
    must(mt_writer_append(rank->writer.streams[MT_STREAM_VISITS], &visit, 1));
}

void author_frame(author *rank, mt_frame_row frame)
{
    if (rank->profile.modules.count == 0) {
        *NEW_ROW(&rank->profile.modules) = (mt_module_row){"/synthetic/app.py", ""};
        *NEW_ROW(&rank->profile.modules) = (mt_module_row){"/synthetic/app", "0123456789abcdef"};
    }
    frame.name = keep(rank, frame.name);
    *NEW_ROW(&rank->profile.frames) = frame;
    rank->profile.info.sample_period_ns = SAMPLE_PERIOD_NS;
}

void author_sample(author *rank, mt_stack_sample_row sample)
{
    must(mt_writer_append(rank->writer.streams[MT_STREAM_STACK_SAMPLES], &sample, 1));
    if (sample.state == MT_DOING_MPI) {
        rank->profile.threads.rows->mpi_preempted_ns += sample.duration_ns;
        return;
    }
    stack_number *known = got(mt_hash_at(&rank->stacks, {sample.frame, sample.state}));
    if (!known->number) {
        *NEW_ROW(&rank->profile.stacks) = (mt_stack_row){0, sample.frame, sample.state, 0};
        known->number = rank->profile.stacks.count;
    }
    rank->profile.stacks.rows[known->number - 1].duration_ns += sample.duration_ns;
}

static mt_site_path_row *path_row(author *rank, int32_t site, int32_t frame)
{
    MT_EACH (row, &rank->profile.site_paths)
        if (row->site == site && row->frame == frame)
            return row;
    mt_site_path_row *added = NEW_ROW(&rank->profile.site_paths);
    *added = (mt_site_path_row){site, frame, .duration_ns = 0};
    return added;
}

/* As in a real trace, only a long call has its path on the timeline. */
void author_path(author *rank, mt_call_row call, int32_t frame)
{
    path_row(rank, call.site, frame)->duration_ns += call.duration_ns;
    if (call.duration_ns >= LONG_CALL_NS)
        must(mt_writer_append(rank->writer.streams[MT_STREAM_CALL_PATHS],
                              &(mt_call_path_row){call.start_ns, call.thread, frame}, 1));
}

void author_gap(author *rank, mt_gap_row gap)
{
    *NEW_ROW(&rank->profile.gaps) = gap;
}

/* What no sample puts in another state is user time. */
static void add_times(mt_profile *profile)
{
    int64_t states_ns[MT_DOING_COUNT] = {[MT_DOING_MPI] = profile->info.mpi_ns};
    int64_t rest_ns = profile->info.end_ns - profile->info.start_ns - profile->info.mpi_ns;
    MT_EACH (row, &profile->stacks)
        if (row->state != MT_DOING_USER) {
            states_ns[row->state] += row->duration_ns;
            rest_ns -= row->duration_ns;
        }
    states_ns[MT_DOING_USER] = MAX(rest_ns, 0);
    for (int state = 0; state < MT_DOING_COUNT; state++)
        if (states_ns[state])
            *NEW_ROW(&profile->times) = (mt_time_row){0, (uint8_t)state, states_ns[state]};
}

void author_end(author *rank)
{
    if (rank->profile.frames.count)
        add_times(&rank->profile);
    mt_hash_free(&rank->stacks);
    size_t kept = 0;
    for (size_t i = 0; i < rank->profile.sizes.count; i++)
        if (rank->profile.sizes.rows[i].messages)
            rank->profile.sizes.rows[kept++] = rank->profile.sizes.rows[i];
    rank->profile.sizes.count = kept;
    must(mt_rank_commit(&rank->writer, &rank->profile));
    mt_profile_free(&rank->profile);
}
