/* What the arguments of a send, receive or probe say. */
#ifndef MT_ADAPTER_RULES_POINT_TO_POINT_H
#define MT_ADAPTER_RULES_POINT_TO_POINT_H

#include "adapter/track/action.h"

static inline mt_action mt_rule_send(bool may_ask, MPI_Comm handle, int destination, int tag,
                                     int64_t count, MPI_Datatype type, uint16_t flags)
{
    mt_action action = mt_action_empty(may_ask);
    mt_comm *comm = destination == MPI_PROC_NULL ? NULL : mt_action_comm(&action, handle);
    if (!comm)
        return action;
    mt_action_set(&action, MT_OP_SEND, comm);
    action.op.flags |= flags;
    action.op.peer = mt_action_peer(comm, destination);
    action.op.tag = tag;
    action.op.bytes_sent = mt_action_bytes(&action, count, type);
    return action;
}

static inline mt_action mt_rule_incoming(bool may_ask, mt_op_kind kind, MPI_Comm handle, int source,
                                         int tag)
{
    mt_action action = mt_action_empty(may_ask);
    mt_comm *comm = source == MPI_PROC_NULL ? NULL : mt_action_comm(&action, handle);
    if (!comm)
        return action;
    mt_action_set(&action, kind, comm);
    action.op.tag = tag == MPI_ANY_TAG ? MT_TAG_ANY : tag;
    if (source == MPI_ANY_SOURCE || tag == MPI_ANY_TAG)
        action.op.flags |= MT_OP_WILDCARD;
    if (source == MPI_ANY_SOURCE) {
        action.op.peer = MT_PEER_ANY;
        action.sources = comm->peers;
    } else {
        action.op.peer = mt_action_peer(comm, source);
    }
    return action;
}

/* The status cuts the size down from the room in the buffer. */
static inline mt_action mt_rule_receive(bool may_ask, MPI_Comm handle, int source, int tag,
                                        int64_t count, MPI_Datatype type, uint16_t flags)
{
    mt_action action = mt_rule_incoming(may_ask, MT_OP_RECEIVE, handle, source, tag);
    if (action.op.kind != MT_OP_NONE) {
        action.op.flags |= flags;
        action.op.bytes_received = mt_action_bytes(&action, count, type);
    }
    return action;
}

/* Its id is chosen in the order of making, so only once MPI has accepted the call. */
static inline mt_action mt_rule_partitioned(bool may_ask, mt_op_kind kind, MPI_Comm handle,
                                            int peer, int tag, int64_t count, MPI_Datatype type)
{
    mt_action action =
        kind == MT_OP_SEND
            ? mt_rule_send(may_ask, handle, peer, tag, count, type, MT_OP_PARTITIONED)
            : mt_rule_receive(may_ask, handle, peer, tag, count, type, MT_OP_PARTITIONED);
    if (may_ask && action.op.kind != MT_OP_NONE)
        action.op.comm = mt_comm_partitioned_id(mt_comm_find(MT_HANDLE(handle)), &action.op);
    action.unsure = true;
    return action;
}

/* A request that stands for no operation, such as a generalized one. */
static inline mt_action mt_rule_nothing(bool may_ask)
{
    return mt_action_empty(may_ask);
}

#endif
