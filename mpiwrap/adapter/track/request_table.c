#include "adapter/track/request_table.h"

#include <sched.h>
#include <stdlib.h>

enum { FIRST_BITS = 8 };

MPI_Request mt_finished_request;
uint64_t mt_finished_span;
_Thread_local mt_request_table *mt_own_requests;

/* Tables are never freed: one whose thread has ended keeps its requests, and serves the next. */
static mt_request_table *_Atomic all_tables;
static mt_request_table *idle_tables;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t at_thread_end;

static bool resize(mt_request_table *table, unsigned bits)
{
    mt_request **heads = calloc((size_t)1 << bits, sizeof(mt_request *));
    if (!heads)
        return false;
    for (size_t i = 0; table->heads && i < (size_t)1 << (64 - table->shift); i++) {
        for (mt_request *request = table->heads[i], *next; request; request = next) {
            mt_request **head = &heads[mt_request_bucket(request->handle, 64 - bits)];
            next = request->next;
            request->next = *head;
            *head = request;
        }
    }
    free(table->heads);
    table->heads = heads;
    table->shift = 64 - bits;
    table->limit = (size_t)1 << (bits - 1);
    return true;
}

/* Without memory for more buckets, the chains get longer. */
void mt_request_table_grow(mt_request_table *table)
{
    if (!resize(table, 64 - table->shift + 1))
        table->limit *= 2;
}

bool mt_request_table_init(mt_request_table *table)
{
    *table = (mt_request_table){0};
    return resize(table, FIRST_BITS);
}

static mt_request_table *add_table(void)
{
    mt_request_table *table = aligned_alloc(MT_CACHE_LINE_BYTES, sizeof *table);
    if (!table || !mt_request_table_init(table)) {
        free(table);
        return NULL;
    }
    table->next = all_tables;
    all_tables = table;
    return table;
}

static void retire(void *table)
{
    pthread_mutex_lock(&lock);
    ((mt_request_table *)table)->next_idle = idle_tables;
    idle_tables = table;
    pthread_mutex_unlock(&lock);
    mt_own_requests = NULL;
}

bool mt_request_tables_start(void)
{
    idle_tables = add_table();
    return idle_tables && pthread_key_create(&at_thread_end, retire) == 0;
}

mt_request_table *mt_request_table_adopt(void)
{
    if (!mt_threaded)
        return mt_own_requests = all_tables;
    pthread_mutex_lock(&lock);
    mt_request_table *table = idle_tables ? idle_tables : add_table();
    if (table)
        idle_tables = table->next_idle;
    pthread_mutex_unlock(&lock);
    if (table)
        pthread_setspecific(at_thread_end, table);
    else
        mt_record_lacks_memory();
    return mt_own_requests = table;
}

void mt_request_table_wait(mt_request_table *table)
{
    enum { SPINS = 256 };
    do {
        for (int spin = 0; atomic_load_explicit(&table->locked, memory_order_relaxed); spin++)
            if (spin >= SPINS)
                sched_yield();
    } while (atomic_exchange_explicit(&table->locked, true, memory_order_acquire));
}

mt_request *mt_request_tables_take(const mt_request_table *except, uint64_t handle)
{
    mt_request *request = NULL;
    for (mt_request_table *table = all_tables; table && !request; table = table->next) {
        if (table == except)
            continue;
        mt_request_table_lock(table);
        request = mt_request_table_remove(table, handle);
        mt_request_table_unlock(table);
    }
    return request;
}

void mt_request_table_mark_cancelling(mt_request_table *table, uint64_t handle)
{
    mt_request_table_lock(table);
    mt_request *request = *mt_request_table_link(table, handle);
    if (request)
        request->cancelling = true;
    mt_request_table_unlock(table);
}

void mt_request_tables_mark_cancelling(uint64_t handle)
{
    for (mt_request_table *table = all_tables; table; table = table->next)
        mt_request_table_mark_cancelling(table, handle);
}

mt_request *mt_request_allocate(void)
{
    mt_request *request = malloc(sizeof *request);
    if (!request)
        mt_record_lacks_memory();
    return request;
}

void mt_request_deallocate(mt_request *request)
{
    free(request);
}
