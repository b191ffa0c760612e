/* What the arguments of a call on a window say. Bytes are those of the origin's buffers. */
#ifndef MT_ADAPTER_RULES_ONE_SIDED_H
#define MT_ADAPTER_RULES_ONE_SIDED_H

#include "adapter/rules/collective.h"

MT_INLINE mt_comm *mt_window_open(mt_action *action, mt_op_kind kind, MPI_Win handle)
{
    mt_comm *window = mt_action_find(action, MT_HANDLE(handle));
    if (!window && action->may_ask)
        window = mt_comm_adopt_window(handle);
    if (window)
        mt_action_set(action, kind, window);
    return window;
}

/* A fence that ends no epoch need not wait for anybody. All ranks say so, or none. */
static inline mt_action mt_rule_fence(bool may_ask, MPI_Win handle, int assertions)
{
    mt_action action = mt_action_empty(may_ask);
    mt_window_open(&action, assertions & MPI_MODE_NOPRECEDE ? MT_OP_MANAGE : MT_OP_BARRIER, handle);
    return action;
}

/* A lock, unlock or flush of all targets. */
static inline mt_action mt_rule_all_targets(bool may_ask, mt_op_kind kind, MPI_Win handle,
                                            uint16_t flags)
{
    mt_action action = mt_action_empty(may_ask);
    mt_window_open(&action, kind, handle);
    action.op.peer = MT_PEER_ANY;
    action.op.flags |= flags;
    return action;
}

static inline mt_action mt_rule_target(bool may_ask, mt_op_kind kind, MPI_Win handle, int target,
                                       uint16_t flags)
{
    mt_action action = mt_action_empty(may_ask);
    mt_comm *window = target == MPI_PROC_NULL ? NULL : mt_window_open(&action, kind, handle);
    if (window) {
        action.op.peer = mt_action_peer(window, target);
        action.op.flags |= flags;
    }
    return action;
}

static inline mt_action mt_rule_access(bool may_ask, mt_op_kind kind, MPI_Win handle, int target,
                                       mt_layout sent, mt_layout received)
{
    mt_action action = mt_rule_target(may_ask, kind, handle, target, 0);
    if (action.op.kind == MT_OP_NONE)
        return action;
    action.op.bytes_sent = mt_layout_bytes(&action, sent, 1);
    action.op.bytes_received = mt_layout_bytes(&action, received, 1);
    return action;
}

#define MT_NO_BUFFER MT_EQUAL(0, MPI_DATATYPE_NULL)

/* MPI_NO_OP ignores the origin's buffer. */
#define MT_OPERAND(op, count, type) MT_EQUAL((op) == MPI_NO_OP ? 0 : (count), type)

#endif
