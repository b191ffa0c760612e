/* An operation as a call's arguments describe it, on its way into the trace.
 *
 * A rule (adapter/rules) makes an action before the real call, when the arguments may still be
 * invalid, so it only looks in the wrapper's own tables. If a handle is not there the action is
 * `unsure`, and the rule is run again with `may_ask` once MPI has accepted the arguments. */
#ifndef MT_ADAPTER_TRACK_ACTION_H
#define MT_ADAPTER_TRACK_ACTION_H

#include "adapter/track/comm.h"
#include "adapter/track/datatype.h"
#include "adapter/track/file_use.h"
#include "adapter/track/recorder.h"
#include "adapter/track/status.h"

#pragma GCC visibility push(hidden)

typedef struct {
    mt_op op;              /* of kind MT_OP_NONE if there is nothing to record */
    mt_comm *ordered;      /* of a collective: where it takes its sequence number */
    mt_rank_map sources;   /* of MPI_ANY_SOURCE */
    uint64_t released_key; /* of the communicator that the call frees */
    uint64_t file;         /* the MT_FILE_HANDLE that it is on, or 0 */
    bool may_ask, unsure;
} mt_action;

/* ---- For rules ---- */

MT_INLINE mt_action mt_action_empty(bool may_ask)
{
    return (mt_action){.op = {.peer = MT_PEER_NONE, .tag = MT_TAG_NONE}, .may_ask = may_ask};
}

MT_INLINE mt_comm *mt_action_find(mt_action *action, uint64_t handle)
{
    mt_comm *comm = mt_comm_find(handle);
    action->unsure |= !comm;
    return comm;
}

MT_INLINE mt_comm *mt_action_comm(mt_action *action, MPI_Comm handle)
{
    MT_HANDLE_PREFETCH(handle);
    mt_comm *comm = mt_action_find(action, MT_HANDLE(handle));
    return !comm && action->may_ask ? mt_comm_adopt(handle) : comm;
}

MT_INLINE void mt_action_set(mt_action *action, mt_op_kind kind, mt_comm *comm)
{
    action->op.kind = kind;
    action->op.comm = comm->id;
    action->op.flags = comm->flags;
    action->ordered = mt_op_is_collective(kind) ? comm : NULL;
}

/* A rank that MPI is going to refuse has no peer. */
MT_INLINE int32_t mt_action_peer(const mt_comm *comm, int rank)
{
    if (MT_UNLIKELY((unsigned)rank >= (unsigned)comm->peer_count))
        return MT_PEER_NONE;
    return mt_ranks_world_rank(comm->peers, rank);
}

/* Wraps round, since the counts have not been checked yet. */
MT_INLINE int64_t mt_times(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

/* The type of no elements is not looked at: MPICH accepts any. */
static inline int64_t mt_action_bytes(mt_action *action, int64_t count, MPI_Datatype type)
{
    if (count <= 0)
        return 0;
    const mt_datatype *known = mt_datatype_find(type);
    if (MT_LIKELY(known))
        return mt_times(count, known->bytes);
    action->unsure = true;
    return action->may_ask ? mt_times(count, mt_datatype_learn(type)) : 0;
}

/* ---- For wrappers ---- */

/* Whether a wrapper's fast path can handle it. */
MT_INLINE bool mt_action_is_simple(const mt_action *action)
{
    return !action->unsure && !action->sources.irregular;
}

/* Before the real call. Follow with mt_action_done, mt_action_fail or a mt_request function. */
MT_INLINE void mt_action_begin(mt_action *action)
{
    if (action->ordered)
        action->op.sequence = action->ordered->sequence;
    mt_ranks_hold(action->sources);
}

/* A collective call counts in its communicator's order only once it has returned: an error handler
 * may jump out of one that MPI refuses, and that the other ranks never make. */
MT_INLINE void mt_action_take_place(mt_action *action)
{
    if (action->released_key)
        action->op.sequence =
            mt_comm_count_release(action->ordered, action->released_key, action->op.sequence);
    else if (action->ordered)
        action->op.sequence = action->ordered->sequence++;
}

MT_INLINE bool mt_action_needs_amending(const mt_action *action, int result)
{
    return MT_UNLIKELY(action->unsure) &&
           (result == MPI_SUCCESS || mt_error_class(result) == MPI_ERR_TRUNCATE);
}

/* See mt_op_copy. */
MT_INLINE mt_action mt_action_copy(const mt_action *action)
{
    return (mt_action){
        .op = mt_op_copy(&action->op),
        .ordered = action->ordered,
        .sources = {action->sources.first, action->sources.stride, action->sources.irregular},
        .released_key = action->released_key,
        .file = action->file,
        .unsure = action->unsure};
}

/* `again` in place of `first`, which has begun. */
mt_action mt_action_amend(mt_action first, mt_action again);

/* After a call that returned an error. `status` is NULL if the call gives none. */
void mt_action_fail(mt_call *call, mt_action action, int result, const MPI_Status *status);

static inline void mt_action_done(mt_call *call, mt_action *action, const MPI_Status *status)
{
    if (action->op.kind == MT_OP_NONE)
        return;
    mt_action_take_place(action);
    mt_op op = mt_op_copy(&action->op);
    if (status)
        mt_status_apply(status, action->sources, &op);
    mt_ranks_release(action->sources);
    mt_record_op(call, MT_RECORD_DONE, &op);
    if (action->ordered && MT_UNLIKELY(op.sequence % MT_PACE_COLLECTIVES == 0) && call &&
        !action->released_key)
        mt_stream_keep_pace(call, (uint64_t)op.sequence, &action->ordered->paced_words);
    if (action->file)
        mt_file_use_op(call, action->file, mt_op_copy(&op));
}

MT_INLINE mt_comm_origin mt_action_origin(const mt_action *action)
{
    return (mt_comm_origin){action->ordered, action->op.sequence};
}

#pragma GCC visibility pop

#endif
