/* The life of a request, from its posting to its completion. */
#ifndef MT_ADAPTER_TRACK_REQUEST_H
#define MT_ADAPTER_TRACK_REQUEST_H

#include "adapter/track/action.h"
#include "adapter/track/mirror.h"

#pragma GCC visibility push(hidden)

/* Finds mt_finished_request. The first needs MPI_COMM_SELF; the second accepts MPI_COMM_NULL. */
void mt_request_learn_finished(void);
void mt_request_learn_finished_on(MPI_Comm comm);

/* Ends what is active with `flags` in place of a status, and frees the request. */
void mt_request_abandon(mt_call *call, mt_request *request, uint16_t flags);

/* mt_request_complete and, unless it lives on, the end of the request. `error` is an MPI code. */
void mt_request_finish_slowly(mt_call *call, mt_request *request, const MPI_Status *status,
                              int error, bool lives_on);

/* Records the end of the request's active operations. The caller still owns it. */
void mt_request_complete(mt_call *call, mt_request *request, const MPI_Status *status, int error);

/* The caller owns what it takes, until it keeps, finishes or abandons it. NULL if not known. */
MT_INLINE mt_request *mt_request_take(uint64_t handle)
{
    mt_request_table *table = mt_request_table_own();
    if (MT_UNLIKELY(!table))
        return NULL;
    mt_request_table_lock(table);
    mt_request *request = mt_request_table_remove(table, handle);
    mt_request_table_unlock(table);
    return MT_LIKELY(request) ? request : mt_request_take_from_others(table, handle);
}

/* Accepts NULL. A request that still has the same handle ended out of the wrappers' sight. */
static inline void mt_request_keep(mt_call *call, mt_request *request, uint64_t handle)
{
    if (!request)
        return;
    mt_request_table *table = mt_own_requests;
    request->handle = handle;
    mt_request_table_lock(table);
    mt_request *stale = mt_request_table_insert(table, request);
    mt_request_table_unlock(table);
    if (MT_UNLIKELY(stale))
        mt_request_abandon(call, stale, MT_OP_FREED | MT_OP_ENDED_UNSEEN);
}

/* An inactive request for the action. NULL if memory is short. */
MT_INLINE mt_request *mt_request_make(const mt_action *action, mt_request *partner)
{
    mt_request_table *table = mt_request_table_own();
    mt_request *request = MT_LIKELY(table) ? mt_request_new(table) : NULL;
    if (MT_UNLIKELY(!request)) {
        mt_ranks_release(action->sources);
        return NULL;
    }
    request->partner = partner;
    request->active = request->persistent = request->cancelling = false;
    request->has_status = true;
    request->op = mt_op_copy(&action->op);
    request->sources = mt_action_copy(action).sources;
    return request;
}

/* Records the posting. Returns what to keep: this operation, with `partner` behind it. */
static inline mt_request *mt_request_post(mt_call *call, mt_action *action, mt_request *partner)
{
    mt_action_take_place(action);
    mt_action posted = mt_action_copy(action);
    bool active = posted.op.kind != MT_OP_NONE;
    if (active)
        mt_record_op(call, MT_RECORD_POST, &posted.op);
    mt_request *request = mt_request_make(&posted, partner);
    if (MT_UNLIKELY(!request))
        return partner;
    request->active = active;
    if (posted.file) {
        request->file = posted.file;
        mt_file_use(call, posted.file, MT_MPI_FILE_OTHER);
    }
    return request;
}

/* The same for a non-blocking call, which may have finished already. */
static inline mt_request *mt_request_post_as(mt_call *call, mt_action *action, mt_request *partner,
                                             MPI_Request handle)
{
    if (!mt_request_is_void(handle))
        return mt_request_post(call, action, partner);
    if (action->op.kind == MT_OP_RECEIVE)
        action->op.flags |= MT_OP_FREED; /* no status will tell of it */
    mt_action_done(call, action, NULL);
    return NULL;
}

/* For the *_init calls. */
void mt_request_persist(mt_call *call, mt_action action, MPI_Request handle);

/* Posts a persistent request anew. */
MT_INLINE void mt_request_start(mt_call *call, mt_request *request)
{
    if (MT_UNLIKELY(request->active))
        mt_request_complete(call, request, NULL, MPI_SUCCESS);
    if (request->op.kind == MT_OP_NONE)
        return;
    request->op.sequence += mt_op_is_collective(request->op.kind);
    request->op.flags &= ~MT_OP_PAUSED;
    mt_record_op(call, MT_RECORD_POST, &request->op);
    request->active = true;
    request->cancelling = false;
}

/* The operation as it ended. */
MT_INLINE mt_op mt_request_outcome(const mt_request *request, const MPI_Status *status)
{
    mt_op op = mt_op_copy(&request->op);
    if (MT_UNLIKELY(!request->has_status))
        return op;
    if (op.kind <= MT_OP_RECEIVE && MT_UNLIKELY(mt_status_is_cancelled(status)))
        op.flags |= MT_OP_CANCELLED;
    else
        mt_status_apply(status, request->sources, &op);
    return op;
}

MT_INLINE bool mt_request_is_on_file(const mt_request *request)
{
    return request->op.kind == MT_OP_WRITE || request->op.kind == MT_OP_READ;
}

/* After MPI has completed a taken request without an error. */
MT_INLINE void mt_request_finish(mt_call *call, mt_request *request, const MPI_Status *status)
{
    if (MT_UNLIKELY(!call || !request->active || request->partner || request->sources.irregular ||
                    mt_request_is_on_file(request))) {
        mt_request_finish_slowly(call, request, status, MPI_SUCCESS, request->persistent);
        return;
    }
    mt_op op = mt_request_outcome(request, status);
    mt_call_complete(call, &op);
    request->active = false;
    if (request->persistent)
        mt_request_keep(call, request, request->handle);
    else
        mt_request_recycle(mt_own_requests, request);
}

#pragma GCC visibility pop

#endif
