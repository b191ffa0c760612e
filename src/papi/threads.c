#include "papi/threads.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "components/process.h"
#include "papi/level.h"

/* It outlives its thread, so that the program can collect the data after a join. */
typedef struct {
    PAPI_thread_id_t id;
    pid_t kernel_id;
    unsigned generation;
    _Atomic(void *) slots[PAPI_NUM_TLS];
} thread;

static MT_ARRAY(thread *) threads; /* the oldest first; under mt_process_lock */
static _Atomic(unsigned long (*)(void)) identify_thread;

/* A shutdown frees every thread's record, and begins a new epoch. */
static atomic_uint epoch;
static _Thread_local thread *own;
static _Thread_local unsigned own_epoch;

static thread *known_self(void)
{
    return own_epoch == epoch ? own : NULL;
}

static void forget(size_t index)
{
    free(threads.rows[index]);
    threads.count--;
    memmove(&threads.rows[index], &threads.rows[index + 1],
            (threads.count - index) * sizeof(thread *));
}

static PAPI_thread_id_t current_id(void)
{
    unsigned long (*identify)(void) = identify_thread;
    return identify ? identify() : (PAPI_thread_id_t)mt_process_thread_id();
}

/* Of a parent's threads, the child of a fork has only the one that forked. */
static bool is_parents(const thread *record)
{
    return record->generation != mt_process_generation;
}

static bool has_ended(const thread *record)
{
    return !is_parents(record) && syscall(SYS_tgkill, getpid(), record->kernel_id, 0) != 0 &&
           errno == ESRCH;
}

/* NULL if memory is short. */
static thread *self(void)
{
    thread *record = known_self();
    if (record && !is_parents(record))
        return record;
    PAPI_thread_id_t id = current_id();
    mt_process_lock();
    for (size_t i = threads.count; i-- > 0;) /* the thread library reuses ids */
        if (threads.rows[i]->id == id && has_ended(threads.rows[i]))
            forget(i);
    if (!record && mt_array_reserve(&threads, threads.count) &&
        (record = calloc(1, sizeof *record)))
        threads.rows[threads.count++] = record;
    if (record) {
        record->id = id;
        record->kernel_id = mt_process_thread_id();
        record->generation = mt_process_generation;
    }
    own = record;
    own_epoch = epoch;
    mt_process_unlock();
    return record;
}

void mt_papi_threads_reset(void)
{
    while (threads.count)
        forget(threads.count - 1);
    identify_thread = NULL;
    epoch++;
}

int PAPI_register_thread(void)
{
    MT_PAPI_TRY(mt_papi_need_init());
    return self() ? PAPI_OK : mt_papi_fail(PAPI_ENOMEM);
}

bool mt_papi_thread_is_registered(void)
{
    return known_self();
}

void mt_papi_thread_forget(void)
{
    mt_process_lock();
    for (size_t i = threads.count; i-- > 0;)
        if (threads.rows[i] == own)
            forget(i);
    mt_process_unlock();
    own = NULL;
}

int PAPI_thread_init(unsigned long (*identify)(void))
{
    MT_PAPI_TRY(mt_papi_need_init());
    MT_PAPI_NEED(identify);
    identify_thread = identify;
    thread *record = self();
    if (!record)
        return mt_papi_fail(PAPI_ENOMEM);
    PAPI_thread_id_t id = identify();
    mt_process_lock();
    record->id = id;
    mt_process_unlock();
    mt_papi_raise_level(PAPI_THREAD_LEVEL_INITED);
    return PAPI_OK;
}

unsigned long PAPI_thread_id(void)
{
    if (!identify_thread)
        return (unsigned long)mt_papi_refuse(PAPI_EMISC, "PAPI_thread_init has not been called");
    return current_id();
}

/* Fills at most `room` rows of the arrays that are not NULL; without arrays, counts all threads. */
static int gather(int slot, int room, PAPI_thread_id_t *ids, void **data)
{
    int count = 0;
    if (known_self())
        self(); /* after a fork, makes the record the child's */
    mt_process_lock();
    for (size_t i = 0; i < threads.count; i++) {
        const thread *record = threads.rows[i];
        if (is_parents(record) || ((ids || data) && count >= room))
            continue;
        if (ids)
            ids[count] = record->id;
        if (data)
            data[count] = record->slots[slot];
        count++;
    }
    mt_process_unlock();
    return count;
}

int PAPI_list_threads(unsigned long *ids, int *count)
{
    MT_PAPI_TRY(mt_papi_need_init());
    MT_PAPI_NEED(count);
    if (ids && *count <= 0)
        return mt_papi_refuse(PAPI_EINVAL, "the array has no room");
    *count = gather(0, *count, ids, NULL);
    return PAPI_OK;
}

static int fail_slot(int slot)
{
    return mt_papi_refuse(PAPI_EINVAL, "%d is no slot for thread-specific data", slot);
}

int PAPI_get_thr_specific(int slot, void **pointer)
{
    MT_PAPI_TRY(PAPI_register_thread());
    MT_PAPI_NEED(pointer);
    int index = slot & ~PAPI_TLS_ALL_THREADS;
    if (index < 0 || index >= PAPI_NUM_TLS)
        return fail_slot(slot);
    if (slot & PAPI_TLS_ALL_THREADS) {
        PAPI_all_thr_spec_t *all = (PAPI_all_thr_spec_t *)pointer;
        all->num = gather(index, all->num, all->id, all->data);
    } else {
        *pointer = own->slots[index];
    }
    return PAPI_OK;
}

int PAPI_set_thr_specific(int slot, void *pointer)
{
    MT_PAPI_TRY(PAPI_register_thread());
    if (slot < 0 || slot >= PAPI_NUM_TLS)
        return fail_slot(slot);
    own->slots[slot] = pointer;
    return PAPI_OK;
}
