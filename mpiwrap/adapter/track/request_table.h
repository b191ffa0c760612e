/* Operations in flight, by the handle that will complete them: a request, a matched message, or the
 * file of a split collective.
 *
 * Below MPI_THREAD_MULTIPLE all threads use one table, without a lock. At that level each has its
 * own, which others lock only to find a request that was handed to them. MPI may give a handle to
 * another thread the moment it frees it, so a call takes its requests out before it goes to MPI,
 * and puts back those that live on. For long arrays there are mirrors (mirror.h). */
#ifndef MT_ADAPTER_TRACK_REQUEST_TABLE_H
#define MT_ADAPTER_TRACK_REQUEST_TABLE_H

#include "adapter/track/members.h"
#include "adapter/track/recorder.h"

#pragma GCC visibility push(hidden)

typedef struct mt_request {
    uint64_t handle;
    struct mt_request *next;
    struct mt_request *partner; /* a second operation behind the same handle */
    bool active, persistent, cancelling;
    bool has_status; /* its status tells of the operation */
    int place;       /* in the array of the mirror that holds it */
    mt_op op;
    mt_rank_map sources;
    uint64_t file;       /* as the action's, if `op` is a read or write; else not set */
    uint64_t held_since; /* a number that rises with time */
} mt_request;

typedef struct mt_request_table {
    _Alignas(MT_CACHE_LINE_BYTES) atomic_bool locked;
    unsigned shift;
    mt_request **heads;
    size_t count, limit; /* it grows past `limit` requests */
    /* The rest is for the table's own thread. */
    mt_request *spare;
    size_t spare_count;
    struct mt_mirror *mirrors;
    struct mt_request_table *next, *next_idle;
} mt_request_table;

/* What MPI returns for a send that was over before its call returned, if that is one handle. Behind
 * the standard ABI, the handles up to `span` further on are of that sort too. */
extern MPI_Request mt_finished_request;
extern uint64_t mt_finished_span;

extern _Thread_local mt_request_table *mt_own_requests __attribute__((tls_model("initial-exec")));

bool mt_request_tables_start(void);
/* For a table that is no thread's own. False if memory is short. */
bool mt_request_table_init(mt_request_table *table);
mt_request_table *mt_request_table_adopt(void);
void mt_request_table_wait(mt_request_table *table);
void mt_request_table_grow(mt_request_table *table);
mt_request *mt_request_tables_take(const mt_request_table *except, uint64_t handle);
void mt_request_table_mark_cancelling(mt_request_table *table, uint64_t handle);
void mt_request_tables_mark_cancelling(uint64_t handle);
mt_request *mt_request_allocate(void);
void mt_request_deallocate(mt_request *request);

/* NULL if memory is short. */
MT_INLINE mt_request_table *mt_request_table_own(void)
{
    mt_request_table *table = mt_own_requests;
    return MT_LIKELY(table) ? table : mt_request_table_adopt();
}

MT_INLINE void mt_request_table_lock(mt_request_table *table)
{
    if (mt_threaded &&
        MT_UNLIKELY(atomic_exchange_explicit(&table->locked, true, memory_order_acquire)))
        mt_request_table_wait(table);
}

MT_INLINE void mt_request_table_unlock(mt_request_table *table)
{
    atomic_store_explicit(&table->locked, false, memory_order_release);
}

/* MPI hands out requests from arrays, so neighbouring handles get neighbouring buckets, and a long
 * queue is walked in the order of memory. A handle is an index, or points to a large structure. */
MT_INLINE size_t mt_request_bucket(uint64_t handle, unsigned shift)
{
#if defined(OPEN_MPI)
    handle >>= 8;
#elif !defined(MPICH)
    handle ^= handle >> 8; /* the standard ABI hides which */
#endif
    return handle & UINT64_MAX >> shift;
}

/* Whether the handle stands for nothing in flight: null, or shared by all that finish at once. */
MT_INLINE bool mt_request_is_void(MPI_Request handle)
{
#if defined(MPICH)
    return (uint32_t)handle >> 31 == 0; /* the kinds "invalid" and "built-in" */
#elif defined(OPEN_MPI)
    return handle == MPI_REQUEST_NULL || handle == mt_finished_request;
#else
    return handle == MPI_REQUEST_NULL ||
           MT_HANDLE(handle) - MT_HANDLE(mt_finished_request) <= mt_finished_span;
#endif
}

/* The link that points to the handle's request, or the NULL that ends its chain. */
MT_INLINE mt_request **mt_request_table_link(mt_request_table *table, uint64_t handle)
{
    mt_request **link = &table->heads[mt_request_bucket(handle, table->shift)];
    while (*link && MT_UNLIKELY((*link)->handle != handle))
        link = &(*link)->next;
    return link;
}

MT_INLINE mt_request *mt_request_table_remove(mt_request_table *table, uint64_t handle)
{
    mt_request **link = mt_request_table_link(table, handle), *request = *link;
    if (MT_LIKELY(request)) {
        *link = request->next;
        table->count--;
    }
    return request;
}

/* Returns the request that had the same handle, if any. */
MT_INLINE mt_request *mt_request_table_insert(mt_request_table *table, mt_request *request)
{
    mt_request **link = mt_request_table_link(table, request->handle), *old = *link;
    *link = request;
    request->next = MT_UNLIKELY(old) ? old->next : NULL;
    if (MT_LIKELY(!old) && MT_UNLIKELY(++table->count > table->limit))
        mt_request_table_grow(table);
    return old;
}

MT_INLINE mt_request *mt_request_new(mt_request_table *table)
{
    mt_request *request = table->spare;
    if (MT_UNLIKELY(!request))
        return mt_request_allocate();
    table->spare = request->next;
    table->spare_count--;
    return request;
}

/* A thread that only completes what others post must not hoard. */
MT_INLINE void mt_request_recycle(mt_request_table *table, mt_request *request)
{
    if (MT_UNLIKELY(table->spare_count > table->limit)) {
        mt_request_deallocate(request);
        return;
    }
    request->next = table->spare;
    table->spare = request;
    table->spare_count++;
}

MT_INLINE void mt_request_await(mt_call *call, const mt_request *request)
{
    if (request->active)
        mt_record_await(call, &request->op);
    if (MT_UNLIKELY(request->partner) && request->partner->active)
        mt_record_await(call, &request->partner->op);
}

#pragma GCC visibility pop

#endif
