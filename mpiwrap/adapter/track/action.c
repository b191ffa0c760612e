#include "adapter/track/action.h"

mt_action mt_action_amend(mt_action first, mt_action again)
{
    mt_ranks_hold(again.sources);
    mt_ranks_release(first.sources);
    return again;
}

/* Such a call returns before it involves another rank. */
static bool is_refusal(int error_class)
{
    switch (error_class) {
    case MPI_ERR_ARG:
    case MPI_ERR_ASSERT:
    case MPI_ERR_BUFFER:
    case MPI_ERR_COMM:
    case MPI_ERR_COUNT:
    case MPI_ERR_DIMS:
    case MPI_ERR_DISP:
    case MPI_ERR_GROUP:
    case MPI_ERR_INFO:
    case MPI_ERR_OP:
    case MPI_ERR_RANK:
    case MPI_ERR_REQUEST:
    case MPI_ERR_ROOT:
    case MPI_ERR_SIZE:
    case MPI_ERR_TAG:
    case MPI_ERR_TOPOLOGY:
    case MPI_ERR_TYPE:
        return true;
    default:
        return false;
    }
}

void mt_action_fail(mt_call *call, mt_action action, int result, const MPI_Status *status)
{
    int error_class = mt_error_class(result);
    bool lacks_topology = action.op.kind == MT_OP_NEIGHBOR && action.unsure;
    if (action.ordered && !is_refusal(error_class) && !lacks_topology) {
        action.op.flags |= MT_OP_FAILED;
        action.op.bytes_sent = action.op.bytes_received = 0;
        mt_action_done(call, &action, NULL);
    } else if (error_class == MPI_ERR_TRUNCATE && action.op.kind <= MT_OP_RECEIVE) {
        action.op.flags |= action.op.kind == MT_OP_RECEIVE ? MT_OP_FAILED : 0;
        mt_action_done(call, &action, status);
    } else {
        mt_ranks_release(action.sources);
    }
}
