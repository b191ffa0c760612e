/* Operations in flight, by the handle that will complete them: a request, a matched message, or the
 * file of a split collective.
 *
 * Below MPI_THREAD_MULTIPLE all threads use one table, without a lock. At that level each has its
 * own, which others lock only to find a request that was handed to them. MPI may give a handle to
 * another thread the moment it frees it, so a call takes its requests out before it goes to MPI,
 * and puts back those that live on. */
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
    mt_op op;
    mt_ranks sources;
} mt_request;

typedef struct mt_request_table {
    _Alignas(MT_CACHE_LINE_BYTES) atomic_bool locked;
    unsigned shift;
    mt_request **heads;
    size_t count, limit; /* it grows past `limit` requests */
    /* The rest is for the table's own thread. */
    mt_request *spare;
    size_t spare_count;
    void *scratch; /* for the arrays of a long MPI_Waitall and its kin */
    size_t scratch_bytes;
    struct mt_request_table *next, *next_idle;
} mt_request_table;

extern _Thread_local mt_request_table *mt_own_requests __attribute__((tls_model("initial-exec")));

bool mt_request_tables_start(void);
mt_request_table *mt_request_table_adopt(void);
void mt_request_table_wait(mt_request_table *table);
void mt_request_table_grow(mt_request_table *table);
mt_request *mt_request_take_from_others(const mt_request_table *own, uint64_t handle);
/* Leaves the request where it is: another thread may be about to wait for it. */
void mt_request_mark_cancelling(uint64_t handle);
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
    return (sizeof(MPI_Request) == sizeof(int) ? handle : handle >> 8) & UINT64_MAX >> shift;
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

#pragma GCC visibility pop

#endif
