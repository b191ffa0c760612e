/* Starting, cancelling and freeing requests. */
#include "adapter/track/batch.h"

static mt_request *take(const MPI_Request *handle)
{
    return !handle || mt_request_is_void(*handle) ? NULL : mt_request_take(MT_HANDLE(*handle));
}

/* Open MPI may put a new request in place of one that it still uses inside, so the operation is
 * found by the old handle and kept under the new. */
MT_INLINE void start_all(const mt_batch *batch, int result)
{
    mt_record_returned(batch->call);
    for (int i = 0; i < batch->count; i++) {
        mt_request *request = batch->items[i].request;
        if (MT_LIKELY(request && result == MPI_SUCCESS)) {
            mt_request_start(batch->call, request);
            request->handle = MT_HANDLE(batch->handles[i]);
        }
    }
    mt_batch_close(batch, false);
}

MT_FAST int MPI_Start(MPI_Request *request)
{
    mt_call *call = MT_CALL_BEGIN();
    if (mt_record_is_off(call))
        return MT_NEXT(MPI_Start)(request);
    mt_batch_room room;
    mt_batch batch = mt_batch_open(call, &room, 1, request, NULL, MT_BATCH_COMPLETES_ALL);
    int result = MT_NEXT(MPI_Start)(request);
    start_all(&batch, result);
    return result;
}

MT_FAST int MPI_Startall(int count, MPI_Request array_of_requests[])
{
    mt_call *call = MT_CALL_BEGIN();
    if (mt_record_is_off(call))
        return MT_NEXT(MPI_Startall)(count, array_of_requests);
    mt_batch_room room;
    mt_batch batch =
        mt_batch_open(call, &room, count, array_of_requests, NULL, MT_BATCH_COMPLETES_ALL);
    int result = MT_NEXT(MPI_Startall)(count, array_of_requests);
    start_all(&batch, result);
    return result;
}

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
    mt_request *freed = take(request);
    /* Nobody else will learn whether the cancelling worked, and later matches depend on it. */
    bool in_doubt = freed && freed->active && freed->cancelling && freed->op.kind <= MT_OP_RECEIVE;
    MPI_Status status;
    int over = 0;
    if (in_doubt && PMPI_Request_get_status(*request, &over, &status) != MPI_SUCCESS)
        over = 0;
    int result = MT_NEXT(MPI_Request_free)(request);
    mt_record_returned(call);
    if (freed && result != MPI_SUCCESS)
        mt_request_keep(call, freed, freed->handle);
    else if (over)
        mt_request_finish_slowly(call, freed, &status, MPI_SUCCESS, false);
    else
        mt_request_abandon(call, freed, MT_OP_FREED | (in_doubt ? MT_OP_AMBIGUOUS : 0));
    mt_record_end(call);
    return result;
}
