#include "runtime/spool/define.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/run/directory.h"
#include "runtime/spool/excerpts.h"
#include "runtime/spool/file.h"
#include "runtime/state.h"

enum {
    RESERVE_BYTES = 64 << 10,
    MOST_NOTES = 256,
    NOTE_SIZE = 1024,
    /* Past the timeline's end the spool must not grow, but a hang is told by its communicators. */
    LATE_COMM_DEFINITIONS = 1024,
};

static mt_area reserve;
static uint32_t comm_count, late_comm_definitions;
static atomic_int event_count;
static struct {
    char name[32];
    uint32_t count;
    mt_range_row rows[64];
} threads; /* that are not written yet */

mt_status mt_define_start(void)
{
    return mt_spool_add_area(RESERVE_BYTES, &reserve);
}

/* Communicators and frames may come without end, and totals need the names of sites. */
static uint64_t reserve_for(mt_chunk_type type)
{
    bool is_endless = type == MT_CHUNK_COMM || type == MT_CHUNK_COMM_NAME ||
                      type == MT_CHUNK_NEIGHBORS || type == MT_CHUNK_FRAMES ||
                      type == MT_CHUNK_MODULE || type == MT_CHUNK_THREAD_CPUS;
    uint64_t kept = is_endless ? RESERVE_BYTES / 4 * 3 : 0;
    return reserve.bytes > kept ? reserve.bytes - kept : 0;
}

static bool store(mt_chunk_type type, const void *body, size_t bytes)
{
    if (mt_spool_append(type, body, bytes) == MT_OK)
        return true;
    uint64_t needed = sizeof(mt_chunk_head) + bytes;
    if (needed > reserve_for(type) || mt_spool_put(reserve.offset, type, body, bytes) != MT_OK)
        return false;
    reserve = (mt_area){reserve.offset + needed, reserve.bytes - needed};
    mt_checked_add(&mt_header->reserved, 1);
    return true;
}

static bool define_locked(mt_chunk_type type, const mt_definition *head, const mt_range_row *ranges,
                          const char *const *texts)
{
    size_t range_bytes = head->ranges * sizeof *ranges, bytes = sizeof *head + range_bytes;
    for (const char *const *text = texts; *text; text++)
        bytes += strlen(*text) + 1;
    bytes = (bytes + 7) / 8 * 8;
    char *body = calloc(1, bytes);
    if (!body)
        return false;
    char *end = mempcpy(body, head, sizeof *head);
    if (ranges)
        end = mempcpy(end, ranges, range_bytes);
    for (const char *const *text = texts; *text; text++)
        end = stpcpy(end, *text) + 1;
    bool stored = store(type, body, bytes);
    free(body);
    return stored;
}

void mt_define(mt_chunk_type type, const mt_definition *head, const char *const *texts)
{
    if (!mt_state_has_spool())
        return;
    mt_spool_lock();
    define_locked(type, head, NULL, texts);
    mt_spool_unlock();
}

bool mt_define_frames(const void *frames, size_t bytes)
{
    if (!mt_state_has_spool())
        return false;
    mt_spool_lock();
    bool stored = store(MT_CHUNK_FRAMES, frames, bytes);
    mt_spool_unlock();
    return stored;
}

void mt_define_flush_threads(void)
{
    if (threads.count && mt_state_has_spool()) {
        mt_spool_lock();
        define_locked(MT_CHUNK_THREADS, &(mt_definition){.ranges = threads.count}, threads.rows,
                      (const char *[]){threads.name, NULL});
        mt_spool_unlock();
    }
    threads.count = 0;
}

void mt_define_thread(int32_t id, const mt_thread_row *thread)
{
    if (threads.count == MT_COUNT(threads.rows) || strcmp(threads.name, thread->name) != 0)
        mt_define_flush_threads();
    snprintf(threads.name, sizeof threads.name, "%s", thread->name);
    threads.rows[threads.count++] = (mt_range_row){id, thread->os_id, thread->role};
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static bool may_define_comm(void)
{
    if (!mt_checked_get(&mt_header->cut) || mt_excerpts_have_room())
        return true;
    late_comm_definitions += late_comm_definitions <= LATE_COMM_DEFINITIONS;
    return late_comm_definitions <= LATE_COMM_DEFINITIONS;
}

uint32_t mt_define_comm(const mt_comm_row *comm, const mt_range_row *members)
{
    uint32_t id = MT_COMM_UNLISTED;
    if (!mt_state_has_spool())
        return id;
    mt_spool_lock();
    if (may_define_comm()) {
        mt_definition head = {comm_count + 1,
                              (uint32_t)comm->ranges,
                              {(int64_t)comm->key, comm->size, comm->remote_size, comm->own_rank}};
        if (define_locked(MT_CHUNK_COMM, &head, members,
                          (const char *[]){or_empty(comm->name), NULL}))
            id = ++comm_count;
    }
    mt_spool_unlock();
    return id;
}

void mt_define_comm_name(uint32_t id, const char *name)
{
    if (!mt_state_has_spool() || id == MT_COMM_UNLISTED)
        return;
    mt_spool_lock();
    if (may_define_comm())
        define_locked(MT_CHUNK_COMM_NAME, &(mt_definition){.id = id}, NULL,
                      (const char *[]){name, NULL});
    mt_spool_unlock();
}

void mt_define_neighbors(uint32_t comm, const int32_t *sources, size_t count)
{
    if (!mt_state_has_spool() || comm == MT_COMM_UNLISTED)
        return;
    mt_spool_lock();
    mt_range_row *ranges = may_define_comm() ? calloc(count + 1, sizeof *ranges) : NULL;
    for (size_t i = 0; ranges && i < count; i++)
        ranges[i] = (mt_range_row){sources[i], 1, 0};
    if (ranges)
        define_locked(MT_CHUNK_NEIGHBORS, &(mt_definition){.id = comm, .ranges = (uint32_t)count},
                      ranges, (const char *[]){NULL});
    free(ranges);
    mt_spool_unlock();
}

int32_t mt_define_event(const mt_event_row *event)
{
    int32_t id = event_count++;
    mt_define(MT_CHUNK_EVENT, &(mt_definition){(uint32_t)id, 0, {event->flags}},
              (const char *[]){event->name, or_empty(event->unit), or_empty(event->absent), NULL});
    return id;
}

static bool is_new(uint64_t hash)
{
    static uint64_t hashes[MOST_NOTES];
    static size_t count;
    mt_spool_lock();
    bool known = count == MOST_NOTES;
    for (size_t i = 0; i < count; i++)
        known |= hashes[i] == hash;
    if (!known)
        hashes[count++] = hash;
    mt_spool_unlock();
    return !known;
}

static void note(bool aloud, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

static void note(bool aloud, const char *format, va_list arguments)
{
    char text[NOTE_SIZE];
    vsnprintf(text, sizeof text, format, arguments);
    uint64_t hash = mt_spool_checksum(text, strlen(text));
    if (mt_state == MT_STATE_FORKED || !is_new(hash))
        return;
    mt_define(MT_CHUNK_NOTE, &(mt_definition){0}, (const char *[]){text, NULL});
    if (aloud && mt_directory_is_first_with(hash))
        mt_say("%s", text);
}

void mt_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    note(false, format, arguments);
    va_end(arguments);
}

void mt_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    note(true, format, arguments);
    va_end(arguments);
}
