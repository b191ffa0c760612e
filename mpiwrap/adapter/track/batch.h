/* The requests of one Wait or Test call, whose handles MPI overwrites as it completes them.
 *
 *     mt_batch_open, mt_batch_await, the real call with `statuses`,
 *     mt_batch_finish for each request that it completed, mt_batch_close. */
#ifndef MT_ADAPTER_TRACK_BATCH_H
#define MT_ADAPTER_TRACK_BATCH_H

#include "adapter/track/request.h"

#pragma GCC visibility push(hidden)

enum { MT_BATCH_ON_STACK = 32 };

typedef union {
    MPI_Request handle;  /* as it was before the call */
    mt_request *request; /* in a batch that is `taken`; NULL if there is none, or none any more */
} mt_batch_item;

typedef struct {
    mt_batch_item items[MT_BATCH_ON_STACK];
    MPI_Status statuses[MT_BATCH_ON_STACK];
} mt_batch_room;

typedef struct {
    mt_call *call;
    int count; /* 0 if MPI is going to refuse the arguments, or memory is short */
    bool taken;
    MPI_Request *handles; /* the application's */
    mt_batch_item *items;
    MPI_Status *statuses;
    size_t borrowed_bytes; /* of `items`, if they are not on the stack */
} mt_batch;

typedef enum {
    MT_BATCH_ONE_STATUS = 0,
    MT_BATCH_STATUS_EACH = 1 << 0,
    MT_BATCH_COMPLETES_ALL = 1 << 1, /* so every request will be looked up anyway */
} mt_batch_manner;

/* At least `*bytes`, which it updates. A callback inside the call gets memory of its own. */
void *mt_batch_borrow(size_t *bytes);
void mt_batch_give_back(void *memory, size_t bytes);

void mt_batch_take_from_others(mt_batch batch);
void mt_batch_put_back(mt_batch batch);
void mt_batch_await_slowly(mt_batch batch);

/* After an error. A call that returns indices passes them; others pass NULL. */
void mt_batch_fail_one(mt_batch batch, int result, const int *index);
void mt_batch_fail_many(mt_batch batch, int result, const int *count, const int *indices);

/* See mt_op_copy. */
MT_INLINE mt_batch mt_batch_copy(const mt_batch *batch)
{
    return (mt_batch){batch->call,  batch->count,    batch->taken,         batch->handles,
                      batch->items, batch->statuses, batch->borrowed_bytes};
}

MT_INLINE void mt_batch_take(mt_batch *batch, mt_request_table *table)
{
    bool missed = false;
    mt_request_table_lock(table);
    for (int i = 0; i < batch->count; i++) {
        mt_request *request = NULL;
        if (!mt_request_is_void(batch->handles[i])) {
            request = mt_request_table_remove(table, MT_HANDLE(batch->handles[i]));
            missed |= !request;
        }
        batch->items[i].request = request;
    }
    mt_request_table_unlock(table);
    if (MT_UNLIKELY(missed))
        mt_batch_take_from_others(mt_batch_copy(batch));
}

MT_INLINE mt_batch mt_batch_open(mt_call *call, mt_batch_room *room, int count,
                                 MPI_Request *handles, MPI_Status *statuses, unsigned manner)
{
    mt_batch batch = {.call = call, .handles = handles, .items = room->items, .statuses = statuses};
    mt_request_table *table = mt_request_table_own();
    bool each = manner & MT_BATCH_STATUS_EACH;
    bool ignored =
        (each && statuses == MPI_STATUSES_IGNORE) || (!each && statuses == MPI_STATUS_IGNORE);
    MPI_Status *own = room->statuses;
    if (MT_UNLIKELY(count <= 0 || !handles || !table))
        return batch;
    if (MT_UNLIKELY(count > MT_BATCH_ON_STACK)) {
        size_t bytes = count * (sizeof(mt_batch_item) + (each && ignored ? sizeof *own : 0));
        mt_batch_item *items = mt_batch_borrow(&bytes);
        if (!items)
            return batch;
        batch.items = items;
        batch.borrowed_bytes = bytes;
        own = each ? (MPI_Status *)(items + count) : own;
    }
    batch.count = count;
    batch.statuses = ignored ? own : statuses;
    batch.taken = (manner & MT_BATCH_COMPLETES_ALL) || mt_threaded;
    if (batch.taken)
        mt_batch_take(&batch, table);
    else
        for (int i = 0; i < count; i++)
            batch.items[i].handle = handles[i];
    return batch;
}

MT_INLINE void mt_batch_await(const mt_batch *batch)
{
    if (!batch->taken) {
        mt_batch_await_slowly(mt_batch_copy(batch));
        return;
    }
    for (int i = 0; i < batch->count; i++)
        if (batch->items[i].request)
            mt_request_await(batch->call, batch->items[i].request);
}

/* The caller owns the request from here on. NULL if there is none. */
MT_INLINE mt_request *mt_batch_claim(const mt_batch *batch, int index)
{
    if (MT_UNLIKELY((unsigned)index >= (unsigned)batch->count))
        return NULL;
    mt_batch_item *item = &batch->items[index];
    if (batch->taken) {
        mt_request *request = item->request;
        item->request = NULL;
        return request;
    }
    if (mt_request_is_void(item->handle))
        return NULL;
    return mt_request_table_remove(mt_own_requests, MT_HANDLE(item->handle));
}

/* `index` may be MPI_UNDEFINED. */
MT_INLINE void mt_batch_finish(const mt_batch *batch, int index, int status_index)
{
    mt_request *request = mt_batch_claim(batch, index);
    if (request)
        mt_request_finish(batch->call, request, &batch->statuses[status_index]);
}

MT_INLINE void mt_batch_close(const mt_batch *batch, bool all_finished)
{
    if (batch->taken && !all_finished)
        mt_batch_put_back(mt_batch_copy(batch));
    if (MT_UNLIKELY(batch->borrowed_bytes))
        mt_batch_give_back(batch->items, batch->borrowed_bytes);
    mt_record_end(batch->call);
}

#pragma GCC visibility pop

#endif
