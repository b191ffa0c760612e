#include "runtime/calls/pause.h"

#include "base/hash_map.h"
#include "runtime/budget.h"
#include "runtime/section.h"
#include "runtime/spool/file.h"
#include "runtime/spool/stream.h"
#include "runtime/threads/list.h"
#include "runtime/threads/own.h"

enum { MOST_CHANNELS = 4096 };

typedef struct {
    int32_t comm, peer, tag, kind, flags;
} channel_key;

typedef struct {
    channel_key key;
    int64_t places;
} channel;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* taken before the list of threads */
static MT_HASH_MAP(channel) channels;
static MT_ARRAY(channel_key)
    by_first_use; /* in that order, the merge pairs them in little memory */
static mt_budget readings;

static void record(mt_call *call, mt_record_type type, const mt_op *op)
{
    mt_stream_reserve(call, MT_OP_MAX_WORDS);
    mt_call_put_op(call, type, op, MT_OP_MAX_WORDS);
    mt_call_commit(call);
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
    if (by_first_use.count)
        mt_stream_mark_time(call);
    for (size_t i = 0; i < by_first_use.count; i++) {
        channel *each = mt_hash_find(&channels, by_first_use.rows[i]);
        mt_op op = places_of(&each->key, each->places);
        if (each->places)
            record(call, MT_RECORD_DONE, &op);
        mt_hash_remove(&channels, each);
    }
    by_first_use.count = 0;
}

static channel *channel_of(mt_call *call, channel_key key)
{
    channel *found = mt_hash_find(&channels, key);
    if (found)
        return found;
    if (by_first_use.count == MOST_CHANNELS)
        record_channels(call);
    found = mt_array_reserve(&by_first_use, by_first_use.count) ? mt_hash_at(&channels, key) : NULL;
    if (found)
        by_first_use.rows[by_first_use.count++] = key;
    return found;
}

static void hold_places(mt_call *call, const mt_op *op, int64_t places)
{
    channel_key key = {(int32_t)op->comm, op->peer, op->tag, op->kind,
                       op->flags & (MT_OP_PARTITIONED | MT_OP_AMBIGUOUS)};
    mt_section_enter();
    pthread_mutex_lock(&lock);
    channel *found = mt_state_is_paused() ? channel_of(call, key) : NULL;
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

static void switch_thread(mt_call *call, mt_thread *thread)
{
    mt_thread_sample(call, thread, MT_BOUNDARY_NONE);
    if (thread->counters)
        mt_counters_switch_pause(thread->counters);
}

/* Reading every thread takes a system call each, which frequent pauses cannot have. */
static void switch_counters(mt_call *call)
{
    if (mt_budget_is_spent(&readings)) {
        mt_counters_pause_switched();
        return;
    }
    uint64_t before = mt_now();
    mt_thread_list_lock();
    mt_thread_list_each(call, switch_thread);
    mt_counters_pause_switched();
    mt_thread_list_unlock();
    readings.spent_ticks += mt_now() - before;
}

static void switch_clock(uint64_t now)
{
    uint64_t pauses = mt_pauses_switched(mt_pauses, now);
    atomic_store_explicit(&mt_pauses, pauses, memory_order_relaxed);
    mt_checked_set(&mt_header->pauses, pauses);
}

/* The work lies outside the pause, where it counts as the tool's. */
bool mt_pause_set(bool paused)
{
    if (paused == mt_state_is_paused() || mt_state != MT_STATE_RECORDING || mt_section_is_open())
        return false;
    mt_call *call = mt_own_call ? mt_own_call : mt_thread_become_caller();
    if (!call)
        return false;
    uint64_t called = paused ? 0 : mt_now();
    mt_section_enter();
    mt_call *held = mt_own_call_hold();
    pthread_mutex_lock(&lock);
    bool changes = paused != mt_state_is_paused();
    if (changes) {
        if (!paused)
            switch_clock(called);
        record_channels(call);
        mt_slow_path_flags ^= MT_SLOW_PAUSED;
        switch_counters(call);
        if (paused)
            switch_clock(mt_now());
    }
    pthread_mutex_unlock(&lock);
    mt_own_call_release(held);
    mt_section_leave(call);
    return changes;
}
