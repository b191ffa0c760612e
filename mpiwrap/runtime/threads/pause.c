#include "runtime/threads/pause.h"

#include <stdlib.h>

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, bytes, hash) ((hash) = (unsigned)mt_spool_checksum(key, bytes))
#include <uthash.h>

#include "runtime/counters/counters.h"
#include "runtime/lifecycle.h"
#include "runtime/section.h"
#include "runtime/spool/file.h"
#include "runtime/spool/stream.h"
#include "runtime/state.h"
#include "runtime/threads/slow_call.h"

enum { MOST_CHANNELS = 4096 };

typedef struct {
    int32_t comm, peer, tag, kind, flags;
} channel_key;

typedef struct {
    UT_hash_handle hh;
    channel_key key;
    int64_t places;
} channel;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* taken before the list of threads */
static channel *channels;

uint64_t mt_pause_ticks(uint64_t now)
{
    mt_spool_lock();
    uint64_t since = mt_header->paused_since;
    uint64_t ticks = mt_header->paused_ticks + (since && now > since ? now - since : 0);
    mt_spool_unlock();
    return ticks;
}

static void record(mt_call *call, mt_record_type type, const mt_op *op)
{
    mt_stream_reserve(call, MT_OP_MAX_WORDS);
    call->cursor += mt_op_encode(call->cursor, type, op, true);
    mt_stream_commit(call);
}

/* A paused call leaves no record to order this one by. */
static void record_now(mt_call *call, mt_record_type type, const mt_op *op)
{
    if (call->special & MT_CALL_PAUSED)
        mt_stream_mark_time(call);
    record(call, type, op);
}

static mt_op places_of(const channel_key *key, int64_t places)
{
    return (mt_op){.comm = (uint32_t)key->comm,
                   .peer = key->peer,
                   .tag = key->tag,
                   .kind = (uint8_t)key->kind,
                   .flags = (uint16_t)(key->flags | MT_OP_PAUSED),
                   .sequence = places};
}

static void record_channels(mt_call *call)
{
    channel *each = channels;
    if (each)
        mt_stream_mark_time(call);
    HASH_CLEAR(hh, channels);
    while (each) {
        channel *next = each->hh.next;
        mt_op op = places_of(&each->key, each->places);
        if (each->places)
            record(call, MT_RECORD_DONE, &op);
        free(each);
        each = next;
    }
}

static void hold_places(mt_call *call, const mt_op *op, int64_t places)
{
    channel_key key = {(int32_t)op->comm, op->peer, op->tag, op->kind,
                       op->flags & (MT_OP_PARTITIONED | MT_OP_AMBIGUOUS)};
    mt_section_enter();
    pthread_mutex_lock(&lock);
    channel *found = NULL;
    if (mt_state_is_paused()) {
        if (HASH_COUNT(channels) == MOST_CHANNELS)
            record_channels(call);
        HASH_FIND(hh, channels, &key, sizeof key, found);
        if (!found && (found = calloc(1, sizeof *found))) {
            found->key = key;
            HASH_ADD(hh, channels, key, sizeof key, found);
        }
    }
    if (found) {
        found->places += places;
    } else {
        /* A place given back after the pause may already have shifted a later message. */
        key.flags |= places < 0 ? MT_OP_AMBIGUOUS : 0;
        mt_op held = places_of(&key, places);
        record_now(call, MT_RECORD_DONE, &held);
    }
    pthread_mutex_unlock(&lock);
    mt_section_leave(NULL);
}

void mt_call_add_paused(mt_call *call, mt_record_type type, mt_op op)
{
    if (type == MT_RECORD_COMPLETE && !(op.flags & MT_OP_PAUSED)) {
        op.flags |= MT_OP_ENDED_UNSEEN;
        record_now(call, type, &op);
    } else if (op.kind != MT_OP_SEND && op.kind != MT_OP_RECEIVE) {
        return;
    } else if (op.flags & MT_OP_WILDCARD && type != MT_RECORD_DONE) {
        op.sequence = 1; /* its channel shows only when it completes */
        record_now(call, type, &op);
    } else if (type != MT_RECORD_COMPLETE || op.flags & MT_OP_CANCELLED) {
        hold_places(call, &op, type == MT_RECORD_COMPLETE ? -1 : 1);
    }
}

static void switch_counters(mt_call *call, mt_thread *thread, void *context)
{
    (void)context;
    mt_counters_read(call, thread, MT_BOUNDARY_NONE);
    thread->paused = mt_state_is_paused();
}

static void switch_clock(bool paused)
{
    mt_spool_lock();
    uint64_t now = mt_now();
    if (!paused)
        mt_header->paused_ticks += now - mt_header->paused_since;
    mt_publish(&mt_header->paused_since, paused ? now : 0);
    mt_spool_unlock();
}

void mt_runtime_pause(bool paused)
{
    if (mt_state != MT_STATE_RECORDING || mt_section_is_open())
        return;
    mt_call *call = mt_own_call ? mt_own_call : mt_thread_become_caller();
    if (!call)
        return;
    mt_section_enter();
    pthread_mutex_lock(&lock);
    bool changes = paused != mt_state_is_paused();
    if (changes) {
        record_channels(call);
        mt_slow_path_flags ^= MT_SLOW_PAUSED;
        mt_threads_each(call, switch_counters);
        switch_clock(paused);
    }
    pthread_mutex_unlock(&lock);
    mt_section_leave(NULL);
    if (changes && !paused)
        mt_call_restart();
}
