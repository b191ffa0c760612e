/* The probes that poll or take a message. A matched probe posts the receive, since that is when the
 * message takes its place in the channel. */
#include "adapter/rules/point_to_point.h"
#include "adapter/track/request.h"

typedef struct {
    mt_call *call;
    mt_op_kind kind;
    int source, tag;
    MPI_Comm comm;
} probe_call;

MT_INLINE mt_action probe_action(const probe_call *what, bool may_ask)
{
    return mt_rule_incoming(may_ask, what->kind, what->comm, what->source, what->tag);
}

MT_INLINE void found_nothing(const probe_call *what)
{
    if (mt_record_polled(what->call)) {
        mt_action action = probe_action(what, true);
        mt_record_await(what->call, &action.op);
    }
    mt_record_end(what->call);
}

/* `message` is NULL for a probe that leaves it. */
static void found_message(probe_call what, int result, const MPI_Status *status,
                          const MPI_Message *message)
{
    mt_record_returned(what.call);
    mt_action action = result == MPI_SUCCESS ? probe_action(&what, true) : mt_action_empty(false);
    if (action.op.kind != MT_OP_NONE) {
        mt_status_resolve(status, action.sources, &action.op);
        action.sources = (mt_rank_map){0};
        action.op.bytes_received = message ? mt_status_bytes(status) : 0;
        if (message)
            mt_request_keep(what.call, mt_request_post(what.call, &action, NULL),
                            MT_HANDLE(*message));
        else
            mt_action_done(what.call, &action, NULL);
    }
    mt_record_end(what.call);
}

MT_FAST int MPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    probe_call what = {MT_CALL_BEGIN(), MT_OP_PROBE, source, tag, comm};
    if (mt_record_is_off(what.call))
        return MT_NEXT(MPI_Iprobe)(source, tag, comm, flag, status);
    MPI_Status own, *used = status == MPI_STATUS_IGNORE ? &own : status;
    int result = MT_NEXT(MPI_Iprobe)(source, tag, comm, flag, used);
    if (result == MPI_SUCCESS && !*flag)
        found_nothing(&what);
    else
        found_message(what, result, used, NULL);
    return result;
}

int MPI_Improbe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                MPI_Status *status)
{
    probe_call what = {MT_CALL_BEGIN(), MT_OP_RECEIVE, source, tag, comm};
    if (mt_record_is_off(what.call))
        return MT_NEXT(MPI_Improbe)(source, tag, comm, flag, message, status);
    MPI_Status own, *used = status == MPI_STATUS_IGNORE ? &own : status;
    int result = MT_NEXT(MPI_Improbe)(source, tag, comm, flag, message, used);
    if (result == MPI_SUCCESS && !*flag)
        found_nothing(&what);
    else
        found_message(what, result, used, message);
    return result;
}

int MPI_Mprobe(int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
{
    probe_call what = {MT_CALL_BEGIN(), MT_OP_RECEIVE, source, tag, comm};
    if (mt_record_is_off(what.call))
        return MT_NEXT(MPI_Mprobe)(source, tag, comm, message, status);
    mt_action action = probe_action(&what, false);
    mt_record_await(what.call, &action.op);
    MPI_Status own, *used = status == MPI_STATUS_IGNORE ? &own : status;
    int result = MT_NEXT(MPI_Mprobe)(source, tag, comm, message, used);
    found_message(what, result, used, message);
    return result;
}
