#include "adapter/track/batch.h"

static void abandon_each(mt_call *call, mt_request *stale)
{
    for (mt_request *next; stale; stale = next) {
        next = stale->next;
        mt_request_abandon(call, stale, MT_OP_FREED | MT_OP_ENDED_UNSEEN);
    }
}

/* Changes the batch only if it succeeds. */
static void fill(mt_batch *batch, int count, unsigned manner, bool takes)
{
    size_t items = takes ? (size_t)count : 0, statuses = 0;
    if (mt_batch_lacks_statuses(batch->statuses, manner))
        statuses = manner & MT_BATCH_STATUS_EACH ? (size_t)count : 1;
    mt_batch_item *scratch = mt_mirror_scratch(batch->mirror, (items + 1) * sizeof(mt_batch_item) +
                                                                  statuses * sizeof(MPI_Status));
    mt_request *stale = NULL;
    if (!scratch || (!takes && !mt_mirror_update(batch->mirror, batch->handles, count, &stale)))
        return;
    batch->count = count;
    batch->taken = takes;
    batch->items = takes ? scratch : NULL;
    batch->statuses = statuses ? (MPI_Status *)(scratch + items) : batch->statuses;
    if (takes)
        mt_batch_take(batch, mt_own_requests);
    /* The call's own record is not written yet, and they are no part of it. */
    abandon_each(NULL, stale);
}

mt_batch mt_batch_open_in(mt_call *call, int count, const MPI_Request *handles,
                          MPI_Status *statuses, unsigned manner, const void *frame)
{
    mt_batch batch = {.call = call, .handles = handles, .statuses = statuses};
    bool is_long = count > MT_BATCH_ON_STACK;
    bool takes = manner & MT_BATCH_TAKES_ALL && !mt_has_callbacks();
    if (count <= 0 || !handles)
        return batch;
    if (is_long)
        mt_section_enter();
    batch.mirror = mt_mirror_open(is_long && !takes ? handles : NULL, frame);
    if (batch.mirror)
        fill(&batch, count, manner, takes);
    if (manner & MT_BATCH_WAITS)
        mt_batch_await(&batch);
    if (is_long)
        mt_section_leave(call);
    if (is_long && call)
        mt_call_restart_clock(call);
    return batch;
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

const mt_request *mt_batch_bring_back(uint64_t handle)
{
    mt_request *request = mt_request_take_from_others(mt_own_requests, handle);
    mt_request_keep(NULL, request, handle);
    return request;
}

void mt_batch_close_peeked(mt_batch batch, int found, const int *indices)
{
    if (mt_batch_is_charged(&batch))
        mt_section_enter();
    for (int i = 0; i < found; i++) {
        mt_request *request = mt_batch_claim(&batch, indices ? indices[i] : i);
        if (request)
            mt_request_finish_slowly(batch.call, request, &batch.statuses[i], MPI_SUCCESS, true);
    }
    if (batch.mirror)
        mt_mirror_close(batch.mirror);
    if (mt_batch_is_charged(&batch))
        mt_section_leave(batch.call);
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
