/* The Wait and Test calls. */
#include "adapter/track/batch.h"

MT_INLINE void finish_one(const mt_batch *batch, int result, const int *index)
{
    mt_batch_returned(batch);
    if (MT_UNLIKELY(result != MPI_SUCCESS))
        mt_batch_fail_one(mt_batch_copy(batch), result, index);
    else
        mt_batch_finish(batch, index ? *index : 0, 0);
    mt_batch_close(batch, !index && result == MPI_SUCCESS);
}

MT_INLINE void finish_all(const mt_batch *batch, int result)
{
    mt_batch_returned(batch);
    if (MT_UNLIKELY(result != MPI_SUCCESS))
        mt_batch_fail_many(mt_batch_copy(batch), result, NULL, NULL);
    else
        for (int i = 0; i < batch->count; i++)
            mt_batch_finish(batch, i, i);
    mt_batch_close(batch, result == MPI_SUCCESS);
}

MT_INLINE void finish_some(const mt_batch *batch, int result, const int *count, const int *indices)
{
    mt_batch_returned(batch);
    if (MT_UNLIKELY(result != MPI_SUCCESS))
        mt_batch_fail_many(mt_batch_copy(batch), result, count, indices);
    else if (batch->count && *count != MPI_UNDEFINED)
        for (int i = 0; i < *count; i++)
            mt_batch_finish(batch, indices[i], i);
    mt_batch_close(batch, false);
}

/* The operation ends here; the handle lives on, with nothing left to record. */
MT_INLINE void finish_peeked(const mt_batch *batch, int result)
{
    mt_batch_returned(batch);
    mt_request *request = result == MPI_SUCCESS ? mt_batch_claim(batch, 0) : NULL;
    if (request)
        mt_request_finish_slowly(batch->call, request, batch->statuses, MPI_SUCCESS, true);
    mt_batch_close(batch, false);
}

MT_INLINE void finish_none(const mt_batch *batch)
{
    mt_batch_polled(batch);
    mt_batch_close(batch, false);
}

MT_INLINE int wait_one(mt_call *call, mt_batch_room *room, MPI_Request *request, MPI_Status *status)
{
    mt_batch batch =
        mt_batch_open(call, room, 1, request, status, MT_BATCH_WAITS | MT_BATCH_TAKES_ALL);
    int result = MT_NEXT(MPI_Wait)(request, batch.statuses);
    finish_one(&batch, result, NULL);
    return result;
}

MT_BATCH_WRAPPER(MPI_Wait, (MPI_Request * request, MPI_Status *status), 1, request, wait_one,
                 request, status)

MT_INLINE int wait_any(mt_call *call, mt_batch_room *room, int count, MPI_Request requests[],
                       int *index, MPI_Status *status)
{
    mt_batch batch = mt_batch_open(call, room, count, requests, status, MT_BATCH_WAITS);
    int result = MT_NEXT(MPI_Waitany)(count, requests, index, batch.statuses);
    finish_one(&batch, result, index);
    return result;
}

MT_BATCH_WRAPPER(MPI_Waitany, (int count, MPI_Request requests[], int *index, MPI_Status *status),
                 count, requests, wait_any, count, requests, index, status)

MT_INLINE int wait_all(mt_call *call, mt_batch_room *room, int count, MPI_Request requests[],
                       MPI_Status *statuses)
{
    mt_batch batch = mt_batch_open(call, room, count, requests, statuses,
                                   MT_BATCH_WAITS | MT_BATCH_TAKES_ALL | MT_BATCH_STATUS_EACH);
    int result = MT_NEXT(MPI_Waitall)(count, requests, batch.statuses);
    finish_all(&batch, result);
    return result;
}

MT_BATCH_WRAPPER(MPI_Waitall, (int count, MPI_Request requests[], MPI_Status *statuses), count,
                 requests, wait_all, count, requests, statuses)

MT_INLINE int wait_some(mt_call *call, mt_batch_room *room, int count, MPI_Request requests[],
                        int *found, int indices[], MPI_Status *statuses)
{
    mt_batch batch =
        mt_batch_open(call, room, count, requests, statuses, MT_BATCH_WAITS | MT_BATCH_STATUS_EACH);
    int result = MT_NEXT(MPI_Waitsome)(count, requests, found, indices, batch.statuses);
    finish_some(&batch, result, found, indices);
    return result;
}

MT_BATCH_WRAPPER(MPI_Waitsome,
                 (int count, MPI_Request requests[], int *found, int indices[],
                  MPI_Status *statuses),
                 count, requests, wait_some, count, requests, found, indices, statuses)

MT_INLINE int test_one(mt_call *call, mt_batch_room *room, MPI_Request *request, int *flag,
                       MPI_Status *status)
{
    mt_batch batch = mt_batch_open(call, room, 1, request, status, MT_BATCH_ONE_STATUS);
    int result = MT_NEXT(MPI_Test)(request, flag, batch.statuses);
    if (result == MPI_SUCCESS && !*flag)
        finish_none(&batch);
    else
        finish_one(&batch, result, NULL);
    return result;
}

MT_BATCH_WRAPPER(MPI_Test, (MPI_Request * request, int *flag, MPI_Status *status), 1, request,
                 test_one, request, flag, status)

/* Testing only inactive requests finds nothing either, and programs spin on that too. */
MT_INLINE int test_any(mt_call *call, mt_batch_room *room, int count, MPI_Request requests[],
                       int *index, int *flag, MPI_Status *status)
{
    mt_batch batch = mt_batch_open(call, room, count, requests, status, MT_BATCH_ONE_STATUS);
    int result = MT_NEXT(MPI_Testany)(count, requests, index, flag, batch.statuses);
    if (result == MPI_SUCCESS && (!batch.count || !*flag || *index == MPI_UNDEFINED))
        finish_none(&batch);
    else
        finish_one(&batch, result, index);
    return result;
}

MT_BATCH_WRAPPER(MPI_Testany,
                 (int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status),
                 count, requests, test_any, count, requests, index, flag, status)

MT_INLINE int test_all(mt_call *call, mt_batch_room *room, int count, MPI_Request requests[],
                       int *flag, MPI_Status *statuses)
{
    mt_batch batch = mt_batch_open(call, room, count, requests, statuses, MT_BATCH_STATUS_EACH);
    int result = MT_NEXT(MPI_Testall)(count, requests, flag, batch.statuses);
    if (result == MPI_SUCCESS && !*flag)
        finish_none(&batch);
    else
        finish_all(&batch, result);
    return result;
}

MT_BATCH_WRAPPER(MPI_Testall, (int count, MPI_Request requests[], int *flag, MPI_Status *statuses),
                 count, requests, test_all, count, requests, flag, statuses)

MT_INLINE int test_some(mt_call *call, mt_batch_room *room, int count, MPI_Request requests[],
                        int *found, int indices[], MPI_Status *statuses)
{
    mt_batch batch = mt_batch_open(call, room, count, requests, statuses, MT_BATCH_STATUS_EACH);
    int result = MT_NEXT(MPI_Testsome)(count, requests, found, indices, batch.statuses);
    if (result == MPI_SUCCESS && (!batch.count || *found == 0 || *found == MPI_UNDEFINED))
        finish_none(&batch);
    else
        finish_some(&batch, result, found, indices);
    return result;
}

MT_BATCH_WRAPPER(MPI_Testsome,
                 (int count, MPI_Request requests[], int *found, int indices[],
                  MPI_Status *statuses),
                 count, requests, test_some, count, requests, found, indices, statuses)

MT_INLINE int get_status(mt_call *call, mt_batch_room *room, MPI_Request request, int *flag,
                         MPI_Status *status)
{
    mt_batch batch = mt_batch_open(call, room, 1, &request, status, MT_BATCH_ONE_STATUS);
    int result = MT_NEXT(MPI_Request_get_status)(request, flag, batch.statuses);
    if (result == MPI_SUCCESS && !*flag)
        finish_none(&batch);
    else
        finish_peeked(&batch, result);
    return result;
}

MT_BATCH_WRAPPER(MPI_Request_get_status, (MPI_Request request, int *flag, MPI_Status *status), 1,
                 &request, get_status, request, flag, status)
