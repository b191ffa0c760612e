#include "adapter/track/batch.h"

#include <stdlib.h>

void *mt_batch_borrow(size_t *bytes)
{
    mt_request_table *table = mt_own_requests;
    void *memory = table->scratch;
    if (memory && table->scratch_bytes >= *bytes) {
        *bytes = table->scratch_bytes;
    } else {
        free(memory);
        *bytes += *bytes / 2;
        if (!(memory = malloc(*bytes)))
            mt_record_lacks_memory();
    }
    table->scratch = NULL;
    return memory;
}

void mt_batch_give_back(void *memory, size_t bytes)
{
    mt_request_table *table = mt_own_requests;
    free(table->scratch);
    table->scratch = memory;
    table->scratch_bytes = bytes;
}

void mt_batch_take_from_others(mt_batch batch)
{
    for (int i = 0; i < batch.count; i++)
        if (!batch.items[i].request && !mt_request_is_void(batch.handles[i]))
            batch.items[i].request =
                mt_request_take_from_others(mt_own_requests, MT_HANDLE(batch.handles[i]));
}

void mt_batch_put_back(mt_batch batch)
{
    mt_request_table *table = mt_own_requests;
    bool displaced = false;
    mt_request_table_lock(table);
    for (int i = 0; i < batch.count; i++) {
        mt_request **request = &batch.items[i].request;
        if (*request && (*request = mt_request_table_insert(table, *request)))
            displaced = true;
    }
    mt_request_table_unlock(table);
    for (int i = 0; displaced && i < batch.count; i++)
        mt_request_abandon(batch.call, batch.items[i].request, MT_OP_FREED | MT_OP_ENDED_UNSEEN);
}

/* Past MT_MAX_AWAITED operations are only counted, so the rest need no lookup. */
void mt_batch_await_slowly(mt_batch batch)
{
    if (!batch.call)
        return;
    int i = 0, unlisted = 0;
    for (; i < batch.count && mt_call_awaited(batch.call) < MT_MAX_AWAITED; i++) {
        MPI_Request handle = batch.items[i].handle;
        if (mt_request_is_void(handle))
            continue;
        const mt_request *request = *mt_request_table_link(mt_own_requests, MT_HANDLE(handle));
        if (request)
            mt_request_await(batch.call, request);
    }
    for (; i < batch.count; i++)
        unlisted += !mt_request_is_void(batch.items[i].handle);
    mt_call_await_unlisted(batch.call, unlisted);
}

/* Open MPI frees even a persistent request that has failed. */
static void fail(const mt_batch *batch, int index, const MPI_Status *status, int error)
{
    mt_request *request = mt_batch_claim(batch, index);
    if (request)
        mt_request_finish_slowly(batch->call, request, status, error,
                                 batch->handles[index] != MPI_REQUEST_NULL);
}

/* A call that fails may free more requests than it tells of. */
static void fail_freed(const mt_batch *batch, int result)
{
    for (int i = 0; i < batch->count; i++)
        if (batch->handles[i] == MPI_REQUEST_NULL)
            fail(batch, i, NULL, result);
}

void mt_batch_fail_one(mt_batch batch, int result, const int *index)
{
    if (batch.count && mt_error_class(result) == MPI_ERR_TRUNCATE)
        fail(&batch, index ? *index : 0, batch.statuses, result);
    fail_freed(&batch, result);
}

void mt_batch_fail_many(mt_batch batch, int result, const int *count, const int *indices)
{
    if (batch.count && mt_error_class(result) == MPI_ERR_IN_STATUS) {
        for (int i = 0; i < (count ? *count : batch.count); i++) {
            const MPI_Status *status = &batch.statuses[i];
            if (mt_error_class(status->MPI_ERROR) != MPI_ERR_PENDING)
                fail(&batch, indices ? indices[i] : i, status, status->MPI_ERROR);
        }
    }
    fail_freed(&batch, result);
}
