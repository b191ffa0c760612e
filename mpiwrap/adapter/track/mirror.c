#include "adapter/track/mirror.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { BLOCK = 64, NOT_COUNTED = -1, MIRRORS_EACH = 8 };

/* No handle has all its bits set. */
enum { SPOILT_BYTE = 0xff };

struct mt_mirror {
    mt_request_table held; /* its lock is also for `copy` and `count` */
    MPI_Request *copy;
    int8_t *active; /* for each BLOCK of the copy, its operations in flight, or NOT_COUNTED */
    int count;
    size_t capacity;
    bool holds, has_inactive;
    const void *array;
    const void *frame; /* of the call that is in it, or NULL */
    void *scratch;
    size_t scratch_bytes;
    mt_mirror *next_own; /* the latest used first */
    mt_mirror *next;
};

static mt_mirror *_Atomic all_mirrors; /* never freed, like the tables that they belong to */
static _Atomic uint64_t updates;
static atomic_bool expects_inactive;

void mt_mirrors_expect_inactive(void)
{
    expects_inactive = true;
}

static void spoil(MPI_Request *handles, size_t count)
{
    memset(handles, SPOILT_BYTE, count * sizeof(MPI_Request));
}

/* ---- Choosing one ---- */

static mt_mirror *make(void)
{
    mt_mirror *mirror = aligned_alloc(MT_CACHE_LINE_BYTES, sizeof *mirror);
    if (mirror)
        *mirror = (mt_mirror){.next = all_mirrors};
    if (!mirror || !mt_request_table_init(&mirror->held)) {
        free(mirror);
        mt_record_lacks_memory();
        return NULL;
    }
    while (!atomic_compare_exchange_weak(&all_mirrors, &mirror->next, mirror))
        continue;
    return mirror;
}

/* An outer call's frame is higher up. After a jump MPI may have freed any of the requests, and its
 * handle may come back at the same place, so the copy is forgotten. */
static bool is_free(mt_mirror *mirror, const void *frame)
{
    if (mirror->frame && (uintptr_t)mirror->frame <= (uintptr_t)frame) {
        mt_request_table_lock(&mirror->held);
        mirror->count = 0;
        mt_request_table_unlock(&mirror->held);
        mirror->frame = NULL;
    }
    return !mirror->frame;
}

/* The link to the array's own, or to the one unused for longest. NULL if a new one is due. */
static mt_mirror **choose(mt_request_table *table, const void *array, const void *frame)
{
    mt_mirror **oldest = NULL;
    int count = 0;
    for (mt_mirror **link = &table->mirrors; *link; link = &(*link)->next_own, count++) {
        if (!is_free(*link, frame))
            continue;
        if ((*link)->array == array)
            return link;
        oldest = link;
    }
    return count < MIRRORS_EACH ? NULL : oldest;
}

mt_mirror *mt_mirror_open(const void *array, const void *frame)
{
    mt_request_table *table = mt_request_table_own();
    if (!table)
        return NULL;
    mt_mirror **link = choose(table, array, frame), *mirror = link ? *link : make();
    if (!mirror)
        return NULL;
    if (link)
        *link = mirror->next_own;
    mirror->next_own = table->mirrors;
    mirror->array = array;
    mirror->frame = frame;
    return table->mirrors = mirror;
}

void mt_mirror_close(mt_mirror *mirror)
{
    mirror->frame = NULL;
}

void *mt_mirror_scratch(mt_mirror *mirror, size_t bytes)
{
    if (bytes > mirror->scratch_bytes) {
        free(mirror->scratch);
        bytes += bytes / 2;
        mirror->scratch = malloc(bytes);
        mirror->scratch_bytes = mirror->scratch ? bytes : 0;
    }
    if (!mirror->scratch)
        mt_record_lacks_memory();
    return mirror->scratch;
}

/* ---- Taking requests out ---- */

mt_request *mt_mirror_release(mt_mirror *mirror, uint64_t handle)
{
    mt_request_table_lock(&mirror->held);
    mt_request *request = mt_request_table_remove(&mirror->held, handle);
    if (request && request->place < mirror->count &&
        MT_HANDLE(mirror->copy[request->place]) == handle)
        spoil(&mirror->copy[request->place], 1);
    mt_request_table_unlock(&mirror->held);
    return request;
}

/* An older request of the same handle has just been freed by a call that is yet to claim it. */
static mt_mirror *latest_holder(uint64_t handle)
{
    mt_mirror *holder = NULL;
    uint64_t latest = 0;
    for (mt_mirror *mirror = all_mirrors; mirror; mirror = mirror->next) {
        mt_request_table_lock(&mirror->held);
        const mt_request *request = *mt_request_table_link(&mirror->held, handle);
        if (request && request->held_since > latest) {
            latest = request->held_since;
            holder = mirror;
        }
        mt_request_table_unlock(&mirror->held);
    }
    return holder;
}

mt_request *mt_request_take_from_others(const mt_request_table *own, uint64_t handle)
{
    mt_request *request = mt_request_tables_take(own, handle);
    mt_mirror *holder = request ? NULL : latest_holder(handle);
    return holder ? mt_mirror_release(holder, handle) : request;
}

void mt_request_mark_cancelling(uint64_t handle)
{
    mt_request_tables_mark_cancelling(handle);
    mt_mirror *holder = latest_holder(handle);
    if (holder)
        mt_request_table_mark_cancelling(&holder->held, handle);
}

static mt_request_table *home(mt_mirror *mirror)
{
    return mirror->holds ? &mirror->held : mt_own_requests;
}

/* An entry that was no request of ours when it was copied may have become one unnoticed. */
mt_request *mt_mirror_claim(mt_mirror *mirror, int index)
{
    mt_request_table_lock(&mirror->held);
    bool is_void = mt_request_is_void(mirror->copy[index]);
    uint64_t handle = MT_HANDLE(mirror->copy[index]);
    mt_request *request = is_void ? NULL : mt_request_table_remove(home(mirror), handle);
    spoil(&mirror->copy[index], 1);
    mt_request_table_unlock(&mirror->held);
    return request || is_void ? request : mt_request_tables_take(NULL, handle);
}

/* ---- Putting requests in ---- */

mt_request *mt_mirror_hold(mt_mirror *mirror, mt_request *request)
{
    request->place = INT_MAX;
    request->held_since = ++updates;
    mt_request_table_lock(&mirror->held);
    mt_request *stale = mt_request_table_insert(&mirror->held, request);
    mt_request_table_unlock(&mirror->held);
    return stale;
}

/* Always in this order, and never with a third. */
static void lock_with_own(mt_mirror *mirror)
{
    mt_request_table_lock(&mirror->held);
    mt_request_table_lock(mt_own_requests);
}

static void unlock_with_own(mt_mirror *mirror)
{
    mt_request_table_unlock(mt_own_requests);
    mt_request_table_unlock(&mirror->held);
}

/* Returns a stale request that had the same handle. */
static mt_request *fetch(mt_mirror *mirror, uint64_t handle, int place, uint64_t now)
{
    mt_request *request = mt_request_table_remove(mt_own_requests, handle);
    mt_request *held = request ? NULL : *mt_request_table_link(&mirror->held, handle);
    if (held) {
        held->place = place;
        return NULL;
    }
    if (!request) {
        unlock_with_own(mirror);
        request = mt_request_take_from_others(mt_own_requests, handle);
        lock_with_own(mirror);
    }
    if (!request)
        return NULL;
    request->place = place;
    request->held_since = now;
    return mt_request_table_insert(&mirror->held, request);
}

static void fetch_changed(mt_mirror *mirror, const MPI_Request *handles, int first, int end,
                          mt_request **stale)
{
    uint64_t now = ++updates;
    for (int i = first; i < end; i++) {
        if (handles[i] == mirror->copy[i] || mt_request_is_void(handles[i]))
            continue;
        mt_request *displaced = fetch(mirror, MT_HANDLE(handles[i]), i, now);
        if (displaced) {
            displaced->next = *stale;
            *stale = displaced;
        }
    }
}

static bool reserve(mt_mirror *mirror, size_t count)
{
    if (count <= mirror->capacity)
        return true;
    size_t capacity = roundup(count + count / 2, BLOCK);
    MPI_Request *copy = reallocarray(mirror->copy, capacity, sizeof(MPI_Request));
    mirror->copy = copy ? copy : mirror->copy;
    int8_t *active = copy ? realloc(mirror->active, capacity / BLOCK) : NULL;
    if (!active)
        return false;
    mirror->active = active;
    mirror->capacity = capacity;
    return true;
}

/* A request that can fall inactive is held, so that its entry is spoilt when it does. */
static bool resize(mt_mirror *mirror, int count)
{
    bool has_inactive = expects_inactive, holds = has_inactive || mt_threaded || mt_has_callbacks();
    if (holds != mirror->holds || has_inactive != mirror->has_inactive)
        mirror->count = 0;
    mirror->holds = holds;
    mirror->has_inactive = has_inactive;
    if (!reserve(mirror, (size_t)count))
        return false;
    if (count > mirror->count)
        spoil(mirror->copy + mirror->count, (size_t)(count - mirror->count));
    else if (count < mirror->count)
        mirror->active[(count - 1) / BLOCK] = NOT_COUNTED;
    mirror->count = count;
    return true;
}

static int block_end(const mt_mirror *mirror, int first)
{
    return first + MIN(BLOCK, mirror->count - first);
}

bool mt_mirror_update(mt_mirror *mirror, const MPI_Request *handles, int count, mt_request **stale)
{
    lock_with_own(mirror);
    bool fits = resize(mirror, count);
    for (int first = 0, end; fits && first < count; first = end) {
        end = block_end(mirror, first);
        size_t bytes = (size_t)(end - first) * sizeof(MPI_Request);
        if (memcmp(mirror->copy + first, handles + first, bytes) == 0)
            continue;
        if (mirror->holds)
            fetch_changed(mirror, handles, first, end, stale);
        memcpy(mirror->copy + first, handles + first, bytes);
        mirror->active[first / BLOCK] = NOT_COUNTED;
    }
    unlock_with_own(mirror);
    if (!fits)
        mt_record_lacks_memory();
    return fits;
}

/* ---- What a hung rank will show ---- */

static const mt_request *request_at(mt_mirror *mirror, int index)
{
    MPI_Request handle = mirror->copy[index];
    return mt_request_is_void(handle) ? NULL
                                      : *mt_request_table_link(home(mirror), MT_HANDLE(handle));
}

static int count_active(mt_mirror *mirror, int first, int end)
{
    int count = 0;
    for (int i = first; !mirror->has_inactive && i < end; i++)
        count += !mt_request_is_void(mirror->copy[i]);
    for (int i = first; mirror->has_inactive && i < end; i++) {
        const mt_request *request = request_at(mirror, i);
        count += request && request->active;
    }
    return count;
}

/* Past MT_MAX_AWAITED operations are only counted, and mostly that has been done before. */
void mt_mirror_await(mt_mirror *mirror, mt_call *call)
{
    int unlisted = 0, first = 0;
    mt_request_table_lock(&mirror->held);
    for (int end; first < mirror->count && mt_call_awaited(call) < MT_MAX_AWAITED; first = end) {
        end = block_end(mirror, first);
        int8_t *active = &mirror->active[first / BLOCK];
        if (*active == 0)
            continue;
        uint32_t before = mt_call_awaited(call);
        int i = first;
        for (; i < end && mt_call_awaited(call) < MT_MAX_AWAITED; i++) {
            const mt_request *request = request_at(mirror, i);
            if (request)
                mt_request_await(call, request);
        }
        unlisted += count_active(mirror, i, end);
        if (mt_call_awaited(call) == before)
            *active = 0;
    }
    for (int block = first / BLOCK; first < mirror->count; block++) {
        int end = block_end(mirror, first);
        if (mirror->active[block] == NOT_COUNTED)
            mirror->active[block] = (int8_t)count_active(mirror, first, end);
        unlisted += mirror->active[block];
        first = end;
    }
    mt_request_table_unlock(&mirror->held);
    mt_call_await_unlisted(call, (uint32_t)unlisted);
}
