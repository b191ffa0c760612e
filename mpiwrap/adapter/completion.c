/* The Wait and Test calls. */
#include "adapter/track/batch.h"

MT_INLINE void finish_one(const mt_batch *batch, int result, const int *index)
{
    mt_record_returned(batch->call);
    if (MT_UNLIKELY(result != MPI_SUCCESS))
        mt_batch_fail_one(mt_batch_copy(batch), result, index);
    else
        mt_batch_finish(batch, index ? *index : 0, 0);
    mt_batch_close(batch, !index && result == MPI_SUCCESS);
}

MT_INLINE void finish_all(const mt_batch *batch, int result)
{
    mt_record_returned(batch->call);
    if (MT_UNLIKELY(result != MPI_SUCCESS))
        mt_batch_fail_many(mt_batch_copy(batch), result, NULL, NULL);
    else
        for (int i = 0; i < batch->count; i++)
            mt_batch_finish(batch, i, i);
    mt_batch_close(batch, result == MPI_SUCCESS);
}

MT_INLINE void finish_some(const mt_batch *batch, int result, const int *count, const int *indices)
{
    mt_record_returned(batch->call);
    if (MT_UNLIKELY(result != MPI_SUCCESS))
        mt_batch_fail_many(mt_batch_copy(batch), result, count, indices);
    else if (batch->count && *count != MPI_UNDEFINED)
        for (int i = 0; i < *count; i++)
            mt_batch_finish(batch, indices[i], i);
    mt_batch_close(batch, false);
}

MT_INLINE void finish_none(const mt_batch *batch)
{
    if (mt_record_polled(batch->call))
        mt_batch_await(batch);
    mt_batch_close(batch, false);
}

MT_FAST int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    mt_call *call = MT_CALL_BEGIN();
    if (mt_record_is_off(call))
        return MT_NEXT(MPI_Wait)(request, status);
    mt_batch_room room;
    mt_batch batch = mt_batch_open(call, &room, 1, request, status, MT_BATCH_COMPLETES_ALL);
    mt_batch_await(&batch);
    int result = MT_NEXT(MPI_Wait)(request, batch.statuses);
    finish_one(&batch, result, NULL);
    return result;
}

MT_FAST int MPI_Waitany(int count, MPI_Request array_of_requests[], int *index, MPI_Status *status)
{
    mt_call *call = MT_CALL_BEGIN();
    if (mt_record_is_off(call))
        return MT_NEXT(MPI_Waitany)(count, array_of_requests, index, status);
    mt_batch_room room;
    mt_batch batch =
        mt_batch_open(call, &room, count, array_of_requests, status, MT_BATCH_ONE_STATUS);
    mt_batch_await(&batch);
    int result = MT_NEXT(MPI_Waitany)(count, array_of_requests, index, batch.statuses);
    finish_one(&batch, result, index);
    return result;
}

MT_FAST int MPI_Waitall(int count, MPI_Request array_of_requests[], MPI_Status *array_of_statuses)
{
    mt_call *call = MT_CALL_BEGIN();
    if (mt_record_is_off(call))
        return MT_NEXT(MPI_Waitall)(count, array_of_requests, array_of_statuses);
    mt_batch_room room;
    mt_batch batch = mt_batch_open(call, &room, count, array_of_requests, array_of_statuses,
                                   MT_BATCH_STATUS_EACH | MT_BATCH_COMPLETES_ALL);
    mt_batch_await(&batch);
    int result = MT_NEXT(MPI_Waitall)(count, array_of_requests, batch.statuses);
    finish_all(&batch, result);
    return result;
}

MT_FAST int MPI_Waitsome(int incount, MPI_Request array_of_requests[], int *outcount,
                         int array_of_indices[], MPI_Status array_of_statuses[])
{
    mt_call *call = MT_CALL_BEGIN();
    if (mt_record_is_off(call))
        return MT_NEXT(MPI_Waitsome)(incount, array_of_requests, outcount, array_of_indices,
                                     array_of_statuses);
    mt_batch_room room;
    mt_batch batch = mt_batch_open(call, &room, incount, array_of_requests, array_of_statuses,
                                   MT_BATCH_STATUS_EACH);
    mt_batch_await(&batch);
    int result = MT_NEXT(MPI_Waitsome)(incount, array_of_requests, outcount, array_of_indices,
                                       batch.statuses);
    finish_some(&batch, result, outcount, array_of_indices);
    return result;
}

MT_FAST int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    mt_call *call = MT_CALL_BEGIN();
    if (mt_record_is_off(call))
        return MT_NEXT(MPI_Test)(request, flag, status);
    mt_batch_room room;
    mt_batch batch = mt_batch_open(call, &room, 1, request, status, MT_BATCH_ONE_STATUS);
    int result = MT_NEXT(MPI_Test)(request, flag, batch.statuses);
    if (result == MPI_SUCCESS && !*flag)
        finish_none(&batch);
    else
        finish_one(&batch, result, NULL);
    return result;
}

/* Testing only inactive requests finds nothing either, and programs spin on that too. */
MT_FAST int MPI_Testany(int count, MPI_Request array_of_requests[], int *index, int *flag,
                        MPI_Status *status)
{
    mt_call *call = MT_CALL_BEGIN();
    if (mt_record_is_off(call))
        return MT_NEXT(MPI_Testany)(count, array_of_requests, index, flag, status);
    mt_batch_room room;
    mt_batch batch =
        mt_batch_open(call, &room, count, array_of_requests, status, MT_BATCH_ONE_STATUS);
    int result = MT_NEXT(MPI_Testany)(count, array_of_requests, index, flag, batch.statuses);
    if (result == MPI_SUCCESS && (!batch.count || !*flag || *index == MPI_UNDEFINED))
        finish_none(&batch);
    else
        finish_one(&batch, result, index);
    return result;
}

MT_FAST int MPI_Testall(int count, MPI_Request array_of_requests[], int *flag,
                        MPI_Status array_of_statuses[])
{
    mt_call *call = MT_CALL_BEGIN();
    if (mt_record_is_off(call))
        return MT_NEXT(MPI_Testall)(count, array_of_requests, flag, array_of_statuses);
    mt_batch_room room;
    mt_batch batch = mt_batch_open(call, &room, count, array_of_requests, array_of_statuses,
                                   MT_BATCH_STATUS_EACH);
    int result = MT_NEXT(MPI_Testall)(count, array_of_requests, flag, batch.statuses);
    if (result == MPI_SUCCESS && !*flag)
        finish_none(&batch);
    else
        finish_all(&batch, result);
    return result;
}

MT_FAST int MPI_Testsome(int incount, MPI_Request array_of_requests[], int *outcount,
                         int array_of_indices[], MPI_Status array_of_statuses[])
{
    mt_call *call = MT_CALL_BEGIN();
    if (mt_record_is_off(call))
        return MT_NEXT(MPI_Testsome)(incount, array_of_requests, outcount, array_of_indices,
                                     array_of_statuses);
    mt_batch_room room;
    mt_batch batch = mt_batch_open(call, &room, incount, array_of_requests, array_of_statuses,
                                   MT_BATCH_STATUS_EACH);
    int result = MT_NEXT(MPI_Testsome)(incount, array_of_requests, outcount, array_of_indices,
                                       batch.statuses);
    if (result == MPI_SUCCESS && (!batch.count || *outcount == 0 || *outcount == MPI_UNDEFINED))
        finish_none(&batch);
    else
        finish_some(&batch, result, outcount, array_of_indices);
    return result;
}

/* The operation ends here; the handle lives on, with nothing left to record. */
int MPI_Request_get_status(MPI_Request request, int *flag, MPI_Status *status)
{
    mt_call *call = MT_CALL_BEGIN();
    if (mt_record_is_off(call))
        return MT_NEXT(MPI_Request_get_status)(request, flag, status);
    mt_batch_room room;
    mt_batch batch = mt_batch_open(call, &room, 1, &request, status, MT_BATCH_ONE_STATUS);
    int result = MT_NEXT(MPI_Request_get_status)(request, flag, batch.statuses);
    if (result == MPI_SUCCESS && !*flag) {
        finish_none(&batch);
        return result;
    }
    mt_record_returned(call);
    mt_request *finished = result == MPI_SUCCESS ? mt_batch_claim(&batch, 0) : NULL;
    if (finished)
        mt_request_finish_slowly(call, finished, batch.statuses, MPI_SUCCESS, true);
    mt_batch_close(&batch, false);
    return result;
}
