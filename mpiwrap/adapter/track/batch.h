/* The requests of one Wait, Test or Start call, whose handles MPI overwrites as it completes them.
 *
 *     mt_batch_open, the real call with `statuses`, mt_batch_returned or mt_batch_polled,
 *     mt_batch_finish for each request that it completed, mt_batch_close.
 *
 * A short batch is on the stack. Any other has a mirror, and if it is long, all the time that it
 * takes beside the real call is charged to the tool. */
#ifndef MT_ADAPTER_TRACK_BATCH_H
#define MT_ADAPTER_TRACK_BATCH_H

#include "adapter/track/request.h"
#include "runtime/section.h"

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
    const MPI_Request *handles; /* the application's */
    mt_batch_item *items;       /* NULL if the mirror has the requests */
    MPI_Status *statuses;
    mt_mirror *mirror;
} mt_batch;

typedef enum {
    MT_BATCH_ONE_STATUS = 0,
    MT_BATCH_STATUS_EACH = 1 << 0,
    MT_BATCH_TAKES_ALL = 1 << 1, /* so every request will be looked up anyway */
    MT_BATCH_WAITS = 1 << 2,
} mt_batch_manner;

mt_batch mt_batch_open_in(mt_call *call, int count, const MPI_Request *handles,
                          MPI_Status *statuses, unsigned manner, const void *frame);
void mt_batch_take_from_others(mt_batch batch);
void mt_batch_put_back(mt_batch batch);
/* For a batch on the stack whose request a mirror holds. NULL if it is not known. */
const mt_request *mt_batch_bring_back(uint64_t handle);

/* After an error. A call that returns indices passes them; others pass NULL. */
void mt_batch_fail_one(mt_batch batch, int result, const int *index);
void mt_batch_fail_many(mt_batch batch, int result, const int *count, const int *indices);

/* All that follows mt_record_returned or mt_record_polled in MPI_Request_get_status and its kin,
 * but mt_record_end. `found` operations have ended, at `indices` or else from the first on; their
 * handles live on, with nothing left to record. */
void mt_batch_close_peeked(mt_batch batch, int found, const int *indices);

/* See mt_op_copy. */
MT_INLINE mt_batch mt_batch_copy(const mt_batch *batch)
{
    return (mt_batch){batch->call,  batch->count,    batch->taken, batch->handles,
                      batch->items, batch->statuses, batch->mirror};
}

MT_INLINE bool mt_batch_fits_stack(const mt_call *call, int count, const MPI_Request *handles)
{
    return call && count > 0 && count <= MT_BATCH_ON_STACK && handles && mt_own_requests &&
           !mt_has_callbacks();
}

MT_INLINE bool mt_batch_is_charged(const mt_batch *batch)
{
    return batch->mirror && batch->count > MT_BATCH_ON_STACK;
}

MT_INLINE bool mt_batch_lacks_statuses(const MPI_Status *statuses, unsigned manner)
{
    bool each = manner & MT_BATCH_STATUS_EACH;
    return (each && statuses == MPI_STATUSES_IGNORE) || (!each && statuses == MPI_STATUS_IGNORE);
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

MT_INLINE const mt_request *mt_batch_peek(const mt_batch *batch, int index)
{
    mt_batch_item item = batch->items[index];
    if (batch->taken)
        return item.request;
    if (mt_request_is_void(item.handle))
        return NULL;
    const mt_request *request = *mt_request_table_link(mt_own_requests, MT_HANDLE(item.handle));
    return MT_LIKELY(request) ? request : mt_batch_bring_back(MT_HANDLE(item.handle));
}

MT_INLINE void mt_batch_await(const mt_batch *batch)
{
    if (!batch->items && batch->call && batch->count)
        mt_mirror_await(batch->mirror, batch->call);
    for (int i = 0; batch->items && i < batch->count; i++) {
        const mt_request *request = mt_batch_peek(batch, i);
        if (request)
            mt_request_await(batch->call, request);
    }
}

/* With `room` where mt_batch_fits_stack, else with NULL. */
MT_INLINE mt_batch mt_batch_open(mt_call *call, mt_batch_room *room, int count,
                                 const MPI_Request *handles, MPI_Status *statuses, unsigned manner)
{
    if (!room)
        return mt_batch_open_in(call, count, handles, statuses, manner, __builtin_dwarf_cfa());
    mt_batch batch = {.call = call, .count = count, .handles = handles, .items = room->items};
    batch.statuses = mt_batch_lacks_statuses(statuses, manner) ? room->statuses : statuses;
    batch.taken = (manner & MT_BATCH_TAKES_ALL) || mt_threaded;
    if (batch.taken)
        mt_batch_take(&batch, mt_own_requests);
    else
        for (int i = 0; i < count; i++)
            batch.items[i].handle = handles[i];
    if (manner & MT_BATCH_WAITS)
        mt_batch_await(&batch);
    return batch;
}

MT_INLINE void mt_batch_returned(const mt_batch *batch)
{
    mt_record_returned(batch->call);
    if (mt_batch_is_charged(batch))
        mt_section_enter();
}

/* In its place, after a test that found nothing. */
MT_INLINE void mt_batch_polled(const mt_batch *batch)
{
    bool describes = mt_record_polled(batch->call);
    if (mt_batch_is_charged(batch))
        mt_section_enter();
    if (describes)
        mt_batch_await(batch);
}

/* The caller owns the request from here on. NULL if there is none. */
MT_INLINE mt_request *mt_batch_claim(const mt_batch *batch, int index)
{
    if (MT_UNLIKELY((unsigned)index >= (unsigned)batch->count))
        return NULL;
    if (!batch->items)
        return mt_mirror_claim(batch->mirror, index);
    mt_batch_item *item = &batch->items[index];
    if (batch->taken) {
        mt_request *request = item->request;
        item->request = NULL;
        return request;
    }
    if (mt_request_is_void(item->handle))
        return NULL;
    uint64_t handle = MT_HANDLE(item->handle);
    mt_request *request = mt_request_table_remove(mt_own_requests, handle);
    return MT_LIKELY(request) ? request : mt_request_take_from_others(mt_own_requests, handle);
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
    if (batch->mirror)
        mt_mirror_close(batch->mirror);
    if (mt_batch_is_charged(batch))
        mt_section_leave(batch->call);
    mt_record_end(batch->call);
}

#define MT_UNBRACKET(...) __VA_ARGS__

/* Defines the wrapper `name` from `body(call, room, arguments...)`, of which it makes two copies:
 * one for a batch of `count` requests on the stack, and one for all other cases. */
#define MT_BATCH_WRAPPER(name, parameters, count, handles, body, ...)                              \
    MT_GENERAL int general_##body(mt_call *call, MT_UNBRACKET parameters)                          \
    {                                                                                              \
        if (mt_record_is_off(call))                                                                \
            return MT_NEXT(name)(__VA_ARGS__);                                                     \
        return body(call, NULL, __VA_ARGS__);                                                      \
    }                                                                                              \
    MT_FAST int name parameters                                                                    \
    {                                                                                              \
        mt_call *call = MT_CALL_BEGIN();                                                           \
        if (MT_UNLIKELY(!mt_batch_fits_stack(call, count, handles)))                               \
            return general_##body(call, __VA_ARGS__);                                              \
        mt_batch_room room;                                                                        \
        return body(call, &room, __VA_ARGS__);                                                     \
    }

#pragma GCC visibility pop

#endif
