/* Starting, cancelling and freeing requests. */
#include "adapter/track/batch.h"
#include "adapter/track/resume.h"

/* Open MPI may put a new request in place of one that it still uses inside, so the operation is
 * found by the old handle and kept under the new. */
MT_INLINE void post_all(const mt_batch *batch, int result)
{
    mt_batch_returned(batch);
    for (int i = 0; MT_LIKELY(result == MPI_SUCCESS) && i < batch->count; i++) {
        mt_request *request = batch->taken ? batch->items[i].request : mt_batch_claim(batch, i);
        if (MT_UNLIKELY(!request))
            continue;
        mt_request_start(batch->call, request);
        request->handle = MT_HANDLE(batch->handles[i]);
        if (!batch->taken)
            mt_request_keep(batch->call, request, request->handle);
    }
    mt_batch_close(batch, false);
}

MT_INLINE int start_one(mt_call *call, mt_batch_room *room, MPI_Request *request)
{
    mt_batch batch = mt_batch_open(call, room, 1, request, MPI_STATUS_IGNORE, MT_BATCH_TAKES_ALL);
    int result = MT_NEXT(MPI_Start)(request);
    post_all(&batch, result);
    return result;
}

MT_BATCH_WRAPPER(MPI_Start, (MPI_Request * request), 1, request, start_one, request)

MT_INLINE int start_all(mt_call *call, mt_batch_room *room, int count, MPI_Request requests[])
{
    mt_batch batch =
        mt_batch_open(call, room, count, requests, MPI_STATUS_IGNORE, MT_BATCH_TAKES_ALL);
    int result = MT_NEXT(MPI_Startall)(count, requests);
    post_all(&batch, result);
    return result;
}

MT_BATCH_WRAPPER(MPI_Startall, (int count, MPI_Request requests[]), count, requests, start_all,
                 count, requests)

int MPI_Cancel(MPI_Request *request)
{
    mt_call *call = MT_PLAIN_BEGIN();
    if (mt_record_is_off(call))
        return MT_NEXT(MPI_Cancel)(request);
    if (request && !mt_request_is_void(*request))
        mt_request_mark_cancelling(MT_HANDLE(*request));
    int result = MT_NEXT(MPI_Cancel)(request);
    mt_plain_finish(call);
    return result;
}

int MPI_Request_free(MPI_Request *request)
{
    mt_call *call = MT_PLAIN_BEGIN();
    if (mt_record_is_off(call))
        return MT_NEXT(MPI_Request_free)(request);
    mt_resumed resumed = {0};
    if (request && !mt_request_is_void(*request))
        resumed = mt_resume_in(MT_HANDLE(*request), __builtin_dwarf_cfa());
    const mt_request *known = resumed.request;
    /* Nobody else will learn whether the cancelling worked, and later matches depend on it. */
    bool in_doubt = known && known->active && known->cancelling && known->op.kind <= MT_OP_RECEIVE;
    MPI_Status status;
    int over = 0;
    if (in_doubt && PMPI_Request_get_status(*request, &over, &status) != MPI_SUCCESS)
        over = 0;
    int result = MT_NEXT(MPI_Request_free)(request);
    mt_record_returned(call);
    mt_request *freed = mt_resumed_take(resumed);
    if (freed && result != MPI_SUCCESS)
        mt_request_keep(call, freed, freed->handle);
    else if (freed && over)
        mt_request_finish_slowly(call, freed, &status, MPI_SUCCESS, false);
    else
        mt_request_abandon(call, freed, MT_OP_FREED | (in_doubt ? MT_OP_AMBIGUOUS : 0));
    mt_record_end(call);
    return result;
}
