/* What the arguments of a collective call say. Bytes are those of the buffers that count on this
 * rank, and MPI_IN_PLACE counts as the call that it stands for. */
#ifndef MT_ADAPTER_RULES_COLLECTIVE_H
#define MT_ADAPTER_RULES_COLLECTIVE_H

#include "adapter/rules/layout.h"

/* NULL if the communicator is not known. */
MT_INLINE mt_comm *mt_collective_open(mt_action *action, mt_op_kind kind, MPI_Comm handle)
{
    mt_comm *comm = mt_action_comm(action, handle);
    if (MT_LIKELY(comm))
        mt_action_set(action, kind, comm);
    return comm;
}

/* The root of an intracommunicator is a leaf too. Beside the root of an intercommunicator, a rank
 * is neither. */
typedef struct {
    bool is_root, is_leaf;
} mt_collective_role;

MT_INLINE mt_collective_role mt_collective_place(mt_action *action, const mt_comm *comm, int root)
{
    if (MT_UNLIKELY(!comm))
        return (mt_collective_role){0};
    if (comm->remote && root == MPI_ROOT) {
        action->op.peer = mt_members_world_rank(comm->local, comm->own_rank);
        return (mt_collective_role){.is_root = true};
    }
    action->op.peer = mt_action_peer(comm, root);
    return (mt_collective_role){!comm->remote && root == comm->own_rank,
                                action->op.peer != MT_PEER_NONE};
}

static inline mt_action mt_rule_collective(bool may_ask, mt_op_kind kind, MPI_Comm handle)
{
    mt_action action = mt_action_empty(may_ask);
    mt_collective_open(&action, kind, handle);
    return action;
}

static inline mt_action mt_rule_broadcast(bool may_ask, MPI_Comm handle, int root, int64_t count,
                                          MPI_Datatype type)
{
    mt_action action = mt_action_empty(may_ask);
    mt_comm *comm = mt_collective_open(&action, MT_OP_ONE_TO_ALL, handle);
    mt_collective_role place = mt_collective_place(&action, comm, root);
    if (place.is_root)
        action.op.bytes_sent = mt_action_bytes(&action, count, type);
    else if (place.is_leaf)
        action.op.bytes_received = mt_action_bytes(&action, count, type);
    return action;
}

static inline mt_action mt_rule_reduce(bool may_ask, MPI_Comm handle, int root, int64_t count,
                                       MPI_Datatype type)
{
    mt_action action = mt_action_empty(may_ask);
    mt_comm *comm = mt_collective_open(&action, MT_OP_ALL_TO_ONE, handle);
    mt_collective_role place = mt_collective_place(&action, comm, root);
    int64_t bytes = place.is_root || place.is_leaf ? mt_action_bytes(&action, count, type) : 0;
    action.op.bytes_sent = place.is_leaf ? bytes : 0;
    action.op.bytes_received = place.is_root ? bytes : 0;
    return action;
}

/* A gather or scatter: each leaf has `own`, and the root has `all`. */
static inline mt_action mt_rule_rooted(bool may_ask, mt_op_kind kind, MPI_Comm handle, int root,
                                       const void *own_buffer, mt_layout own, mt_layout all)
{
    mt_action action = mt_action_empty(may_ask);
    mt_comm *comm = mt_collective_open(&action, kind, handle);
    mt_collective_role place = mt_collective_place(&action, comm, root);
    int64_t own_bytes = 0, all_bytes = 0;
    if (place.is_root)
        all_bytes = mt_layout_bytes(&action, all, comm->peer_count);
    if (place.is_leaf && own_buffer != MPI_IN_PLACE)
        own_bytes = mt_layout_bytes(&action, own, 1);
    else if (place.is_leaf && place.is_root)
        own_bytes = mt_layout_block_bytes(&action, all, root);
    action.op.bytes_sent = kind == MT_OP_ALL_TO_ONE ? own_bytes : all_bytes;
    action.op.bytes_received = kind == MT_OP_ALL_TO_ONE ? all_bytes : own_bytes;
    return action;
}

static inline mt_action mt_rule_allgather(bool may_ask, MPI_Comm handle, const void *send_buffer,
                                          mt_layout sent, mt_layout received)
{
    mt_action action = mt_action_empty(may_ask);
    mt_comm *comm = mt_collective_open(&action, MT_OP_ALL_TO_ALL, handle);
    if (!comm)
        return action;
    action.op.bytes_received = mt_layout_bytes(&action, received, comm->peer_count);
    if (send_buffer != MPI_IN_PLACE)
        action.op.bytes_sent = mt_layout_bytes(&action, sent, 1);
    else if (!comm->remote)
        action.op.bytes_sent = mt_layout_block_bytes(&action, received, comm->own_rank);
    return action;
}

static inline mt_action mt_rule_alltoall(bool may_ask, MPI_Comm handle, const void *send_buffer,
                                         mt_layout sent, mt_layout received)
{
    mt_action action = mt_action_empty(may_ask);
    mt_comm *comm = mt_collective_open(&action, MT_OP_ALL_TO_ALL, handle);
    if (!comm)
        return action;
    action.op.bytes_received = mt_layout_bytes(&action, received, comm->peer_count);
    action.op.bytes_sent = send_buffer == MPI_IN_PLACE
                               ? action.op.bytes_received
                               : mt_layout_bytes(&action, sent, comm->peer_count);
    return action;
}

/* MPI_Allreduce and MPI_Scan. */
static inline mt_action mt_rule_combine(bool may_ask, mt_op_kind kind, MPI_Comm handle,
                                        int64_t count, MPI_Datatype type)
{
    mt_action action = mt_action_empty(may_ask);
    if (mt_collective_open(&action, kind, handle))
        action.op.bytes_sent = action.op.bytes_received = mt_action_bytes(&action, count, type);
    return action;
}

static inline mt_action mt_rule_exclusive_scan(bool may_ask, MPI_Comm handle, int64_t count,
                                               MPI_Datatype type)
{
    mt_action action = mt_rule_combine(may_ask, MT_OP_SCAN, handle, count, type);
    if (action.ordered && action.ordered->own_rank == 0)
        action.op.bytes_received = 0;
    return action;
}

/* The blocks are those of the local group, on an intercommunicator too. */
static inline mt_action mt_rule_reduce_scatter(bool may_ask, MPI_Comm handle, mt_layout blocks)
{
    mt_action action = mt_action_empty(may_ask);
    mt_comm *comm = mt_collective_open(&action, MT_OP_ALL_TO_ALL, handle);
    if (!comm)
        return action;
    action.op.bytes_sent = mt_layout_bytes(&action, blocks, comm->local->size);
    action.op.bytes_received = mt_layout_block_bytes(&action, blocks, comm->own_rank);
    return action;
}

/* Freeing a communicator, window or file. It is never unsure: nobody can be asked afterwards. */
static inline mt_action mt_rule_release(bool may_ask, uint64_t handle)
{
    mt_action action = mt_action_empty(may_ask);
    mt_comm *comm = mt_comm_find(handle);
    if (comm) {
        mt_action_set(&action, MT_OP_MANAGE, comm);
        action.released_key = comm->key;
    }
    return action;
}

#endif
