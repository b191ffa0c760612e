#include "adapter/track/comm.h"

#include <stdlib.h>
#include <string.h>

#include "adapter/track/recorder.h"
#include "runtime/spool/define.h"

mt_handle_map mt_comms = MT_HANDLE_MAP(mt_comm);

enum { LANES = 256 };

static mt_comm_counts made_without_parent;

/* What is known of a communicator before it has an id. It owns a reference to each group. */
typedef struct {
    mt_members *local, *remote;
    int own_rank;
    uint16_t flags;
    uint64_t key;
} draft;

bool mt_comms_start(void)
{
    return mt_members_start() && mt_handle_map_start(&mt_comms);
}

static void discard(draft *comm)
{
    mt_members_release(comm->local);
    mt_members_release(comm->remote);
    *comm = (draft){0};
}

/* Frees the group. */
static draft draft_of_group(MPI_Group group)
{
    draft comm = {.local = mt_members_of_group(group)};
    PMPI_Group_rank(group, &comm.own_rank);
    PMPI_Group_free(&group);
    return comm;
}

static draft draft_of_comm(MPI_Comm handle)
{
    MPI_Group group;
    if (PMPI_Comm_group(handle, &group) != MPI_SUCCESS)
        return (draft){0};
    draft comm = draft_of_group(group);
    int inter = 0;
    PMPI_Comm_test_inter(handle, &inter);
    if (inter && PMPI_Comm_remote_group(handle, &group) == MPI_SUCCESS)
        comm.remote = draft_of_group(group).local;
    if (inter && !comm.remote)
        discard(&comm);
    return comm;
}

/* The same on both sides of an intercommunicator. */
static uint64_t membership(const draft *comm)
{
    return (comm->local ? comm->local->digest : 0) + (comm->remote ? comm->remote->digest : 0);
}

static draft draft_of_copy(mt_comm_origin origin)
{
    const mt_comm *parent = origin.parent;
    return (draft){mt_members_hold(parent->local), mt_members_hold(parent->remote),
                   parent->own_rank, parent->flags,
                   mt_comm_key_of_child(parent->key, origin.sequence, 0)};
}

/* Returns MT_COMM_NONE if memory is short. */
static uint32_t define(const draft *comm, const char *name)
{
    if (!comm->local)
        return MT_COMM_NONE;
    size_t local = comm->local->range_count, remote = comm->remote ? comm->remote->range_count : 0;
    mt_range_row *ranges = malloc((local + remote) * sizeof *ranges);
    if (!ranges)
        return MT_COMM_NONE;
    memcpy(ranges, comm->local->ranges, local * sizeof *ranges);
    if (remote)
        memcpy(ranges + local, comm->remote->ranges, remote * sizeof *ranges);
    mt_comm_row row = {.key = comm->key,
                       .size = comm->local->size,
                       .remote_size = remote ? comm->remote->size : 0,
                       .own_rank = comm->own_rank,
                       .ranges = (int64_t)(local + remote),
                       .name = name};
    uint32_t id = mt_define_comm(&row, ranges);
    free(ranges);
    return id;
}

static void remove_locked(mt_comm *comm)
{
    mt_members_release(comm->local);
    mt_members_release(comm->remote);
    mt_hash_free(&comm->made_from_groups);
    mt_hash_free(&comm->partitioned);
    free(comm->lanes);
    free(comm->neighbors);
    comm->id = MT_COMM_NONE;
    mt_handle_map_remove(&mt_comms, &comm->node);
}

static mt_comm *insert_locked(const draft *from, uint32_t id, uint64_t handle)
{
    mt_comm *comm = mt_handle_map_peek(&mt_comms, handle);
    if (comm)
        remove_locked(comm);
    if (!from->local || id == MT_COMM_NONE || !(comm = mt_handle_map_new(&mt_comms)))
        return NULL;
    mt_members *peers = from->remote ? from->remote : from->local;
    comm->id = id;
    comm->flags = from->flags;
    comm->peer_count = peers->size;
    comm->own_rank = from->own_rank;
    comm->peers = mt_members_ranks(peers);
    comm->local = from->local;
    comm->remote = from->remote;
    comm->sequence = 0;
    comm->key = from->key;
    comm->neighbors = NULL;
    comm->made_from_groups = comm->partitioned = (mt_comm_counts){0};
    comm->lanes = NULL;
    mt_handle_map_insert(&mt_comms, &comm->node, handle);
    return comm;
}

static mt_comm *add(draft from, uint64_t handle, const char *name)
{
    uint32_t id = define(&from, name);
    pthread_mutex_lock(&mt_comms.lock);
    mt_comm *comm = insert_locked(&from, id, handle);
    pthread_mutex_unlock(&mt_comms.lock);
    if (!comm) {
        discard(&from);
        mt_record_lacks_memory();
    }
    return comm;
}

static mt_comm *add_counted(draft from, mt_joining how, uint64_t tag, uint64_t handle,
                            const char *name)
{
    from.key = mt_comm_key_by_count(&made_without_parent, how, membership(&from), tag);
    return add(from, handle, name);
}

void mt_comms_add_predefined(int rank, int size)
{
    draft world = {.local = mt_members_of_world(size), .own_rank = rank};
    add_counted(world, MT_JOINED_AT_START, 0, MT_HANDLE(MPI_COMM_WORLD), "MPI_COMM_WORLD");
    add_counted(draft_of_comm(MPI_COMM_SELF), MT_JOINED_AT_START, 1, MT_HANDLE(MPI_COMM_SELF),
                "MPI_COMM_SELF");
}

void mt_comm_add_child(mt_comm_origin origin, MPI_Comm made)
{
    if (made == MPI_COMM_NULL || !origin.parent)
        return;
    draft comm = draft_of_comm(made);
    comm.flags = origin.parent->flags;
    comm.key = mt_comm_key_of_child(origin.parent->key, origin.sequence, membership(&comm));
    add(comm, MT_HANDLE(made), "");
}

void mt_comm_add_from_group(MPI_Comm parent, int tag, MPI_Comm made)
{
    if (made == MPI_COMM_NULL)
        return;
    mt_comm *known = mt_comm_find(MT_HANDLE(parent));
    if (!known && !(known = mt_comm_adopt(parent)))
        return;
    draft comm = draft_of_comm(made);
    comm.flags = known->flags;
    comm.key = mt_comm_key_by_count(&known->made_from_groups, known->key, membership(&comm),
                                    (uint64_t)tag);
    add(comm, MT_HANDLE(made), "");
}

void mt_comm_add_joined(mt_joining how, uint64_t tag, MPI_Comm made)
{
    if (made != MPI_COMM_NULL)
        add_counted(draft_of_comm(made), how, tag, MT_HANDLE(made), "");
}

void mt_comm_add_named(const char *string_tag, MPI_Comm made)
{
    if (made != MPI_COMM_NULL)
        mt_comm_add_joined(MT_JOINED_BY_GROUPS, mt_spool_checksum(string_tag, strlen(string_tag)),
                           made);
}

void mt_comm_add_copy(mt_comm_origin origin, uint64_t handle, const char *name)
{
    if (origin.parent)
        add(draft_of_copy(origin), handle, name);
}

static uint32_t define_copy(mt_comm_origin origin, const char *name)
{
    draft copy = draft_of_copy(origin);
    uint32_t id = define(&copy, name);
    discard(&copy);
    return id;
}

static void define_neighbors(const mt_comm *comm, uint32_t id)
{
    mt_neighbor_list sources = comm->neighbors->sources;
    int32_t *world_ranks = malloc((sources.count + 1) * sizeof *world_ranks);
    if (!world_ranks) {
        mt_record_lacks_memory();
        return;
    }
    size_t count = 0;
    for (int i = 0; i < sources.count; i++)
        if (sources.ranks[i] != MPI_PROC_NULL)
            world_ranks[count++] = mt_ranks_world_rank(comm->peers, sources.ranks[i]);
    mt_define_neighbors(id, world_ranks, count);
    free(world_ranks);
}

void mt_comm_learn_neighbors(mt_comm *comm, MPI_Comm handle)
{
    comm->neighbors = mt_neighbors_of(handle, comm->own_rank);
    if (comm->neighbors)
        define_neighbors(comm, comm->id);
}

uint32_t mt_comm_define_persistent(mt_comm_origin origin, mt_op_kind kind)
{
    uint32_t id = define_copy(origin, "persistent collective");
    if (id != MT_COMM_NONE && kind == MT_OP_NEIGHBOR && origin.parent->neighbors)
        define_neighbors(origin.parent, id);
    return id;
}

/* Lanes are used again in turn, lest a loop that makes and frees requests define without end. No
 * collective call has a negative sequence number, so their keys are their own. */
uint32_t mt_comm_partitioned_id(mt_comm *comm, const mt_op *op)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    uint64_t channel = (uint64_t)op->peer << 32 | (uint32_t)op->tag << 1 | (op->kind == MT_OP_SEND);
    int lane = (int)(mt_comm_count_one(&comm->partitioned, channel) % LANES);
    if (lane == 0)
        return comm->id;
    pthread_mutex_lock(&lock);
    if (!comm->lanes)
        comm->lanes = calloc(LANES, sizeof *comm->lanes);
    if (comm->lanes && comm->lanes[lane] == MT_COMM_NONE)
        comm->lanes[lane] = define_copy((mt_comm_origin){comm, -lane}, "partitioned");
    uint32_t id = comm->lanes ? comm->lanes[lane] : MT_COMM_NONE;
    pthread_mutex_unlock(&lock);
    return id == MT_COMM_NONE ? comm->id : id;
}

/* Its members may first use it, and others of the same group, in any order. */
static mt_comm *adopt(draft from, uint64_t handle, const char *name)
{
    static pthread_mutex_t adopting = PTHREAD_MUTEX_INITIALIZER;
    mt_note("some communicators, windows or files were made through PMPI, out of the wrapper's "
            "sight: operations on them are counted, but marked ambiguous");
    from.flags = MT_OP_AMBIGUOUS;
    pthread_mutex_lock(&adopting);
    mt_comm *comm = mt_comm_find(handle);
    if (comm)
        discard(&from);
    else
        comm = add_counted(from, MT_JOINED_UNSEEN, 0, handle, name);
    pthread_mutex_unlock(&adopting);
    return comm;
}

mt_comm *mt_comm_adopt(MPI_Comm comm)
{
    return comm == MPI_COMM_NULL ? NULL : adopt(draft_of_comm(comm), MT_HANDLE(comm), "");
}

mt_comm *mt_comm_adopt_window(MPI_Win window)
{
    MPI_Group group;
    if (window == MPI_WIN_NULL || PMPI_Win_get_group(window, &group) != MPI_SUCCESS)
        return NULL;
    return adopt(draft_of_group(group), MT_HANDLE(window), "window");
}

mt_comm *mt_comm_adopt_file(MPI_File file)
{
    MPI_Group group;
    if (file == MPI_FILE_NULL || PMPI_File_get_group(file, &group) != MPI_SUCCESS)
        return NULL;
    return adopt(draft_of_group(group), MT_FILE_HANDLE(file), "file");
}

int64_t mt_comm_count_release(mt_comm *comm, uint64_t key, int64_t expected)
{
    pthread_mutex_lock(&mt_comms.lock);
    int64_t sequence = comm->id != MT_COMM_NONE && comm->key == key ? comm->sequence++ : expected;
    pthread_mutex_unlock(&mt_comms.lock);
    return sequence;
}

void mt_comm_forget(mt_comm *comm, uint64_t key)
{
    pthread_mutex_lock(&mt_comms.lock);
    if (comm && comm->id != MT_COMM_NONE && comm->key == key)
        remove_locked(comm);
    pthread_mutex_unlock(&mt_comms.lock);
}

void mt_comm_rename(uint64_t handle, const char *name)
{
    const mt_comm *comm = mt_comm_find(handle);
    if (comm)
        mt_define_comm_name(comm->id, name);
}
