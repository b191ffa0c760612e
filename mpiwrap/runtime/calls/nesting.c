#include "runtime/calls/nesting.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/calls/frames.h"
#include "runtime/calls/overlap.h"
#include "runtime/section.h"
#include "runtime/spool/stream.h"
#include "runtime/threads/thread.h"

enum { DEEPEST = 64, KNOWN_ADDRESSES = 256, KNOWN_CALLBACKS = 16 };

typedef struct {
    const void *frame;
    const char *adoptable;
    uint32_t site, special, awaited_count;
    uint64_t awaited[MT_MAX_AWAITED][MT_OP_MAX_WORDS], awaited_sum;
} outer_call;

typedef struct {
    const void *outer_frame, *frame, *address;
    uint64_t outer_site;
} callback;

typedef struct mt_nesting {
    MT_ARRAY(outer_call) outer;
    callback known[KNOWN_CALLBACKS]; /* by address; they need not be traced up the stack again */
} mt_nesting;

/* A Fortran binding asks MPI things in most of its calls. */
static const void *_Atomic mpis_own[KNOWN_ADDRESSES];

static size_t place_of(const void *address, size_t places)
{
    return (uintptr_t)address / 4 % places;
}

/* Whether the present call has its record already, though its wrapper has not ended. */
static bool has_returned(const mt_call *call)
{
    return call->slot->call_sum == MT_SLOT_IDLE || call->end > call->start;
}

/* A callback of MPI_Finalize is the application's time, so the wall time ends after it. */
static bool is_finalizing(const mt_call *call)
{
    return mt_state == MT_STATE_ENDING && call->depth == 1;
}

static void record_part(mt_call *call, uint64_t end)
{
    uint64_t ticks = end > call->start ? end - call->start : 0;
    if (call->special & MT_CALL_PAUSED || is_finalizing(call))
        return;
    bool is_first = !(call->special & MT_CALL_INTERRUPTED);
    mt_record_head head = {MT_RECORD_CALL_PART, is_first, 0, call->thread->id,
                           (int64_t)call->start};
    mt_record_span span = {(int32_t)call->site.id, (int32_t)call->depth - 1, ticks, 0};
    mt_stream_append(call, head, &span, NULL, 0);
    __atomic_store_n(&call->mpi_ticks, call->mpi_ticks + ticks, __ATOMIC_RELAXED);
}

static bool put_aside(mt_call *call, uint64_t now)
{
    mt_slot *slot = call->slot;
    if (call->depth == DEEPEST || has_returned(call) ||
        !mt_array_reserve(&call->nesting->outer, call->depth))
        return false;
    outer_call *outer = &call->nesting->outer.rows[call->depth++];
    mt_call_leave_union(call, now);
    outer->frame = call->frame;
    outer->adoptable = call->adoptable;
    outer->site = call->site.id;
    outer->special = (call->special & ~(uint32_t)MT_CALL_PAUSED) | MT_CALL_INTERRUPTED;
    outer->awaited_count = slot->awaited_count;
    outer->awaited_sum = slot->call_sum - slot->call_start - slot->call_site;
    memcpy(outer->awaited, slot->awaited, sizeof outer->awaited);
    record_part(call, now);
    mt_withdraw(&slot->call_sum);
    call->polls = NULL;
    return true;
}

static void extend_wall_time(mt_call *call)
{
    mt_section_enter();
    pthread_mutex_lock(&call->thread->lock);
    mt_thread_sample(call, call->thread, MT_BOUNDARY_NONE);
    pthread_mutex_unlock(&call->thread->lock);
    mt_section_leave(NULL);
    mt_checked_set(&mt_header->end, mt_now());
}

void mt_nesting_resume(mt_call *call)
{
    if (is_finalizing(call))
        extend_wall_time(call);
    const outer_call *outer = &call->nesting->outer.rows[--call->depth];
    mt_slot *slot = call->slot;
    call->frame = outer->frame;
    call->adoptable = outer->adoptable;
    call->special = outer->special;
    call->polls = NULL;
    call->site = mt_site_of(outer->site);
    slot->call_site = outer->site;
    slot->call_start = call->end = call->start = mt_now();
    slot->awaited_count = outer->awaited_count;
    memcpy(slot->awaited, outer->awaited, sizeof outer->awaited);
    mt_publish(&slot->call_sum, call->start + call->site.id + outer->awaited_sum);
    mt_call_apply_flags(call);
}

/* When it was left is not known, so it counts as a call that took no time. */
static void end_abandoned(mt_call *call)
{
    if (!has_returned(call) && !(call->special & MT_CALL_PAUSED)) {
        mt_stream_reserve(call, MT_CALL_WORDS);
        call->sum += mt_call_encode(call->cursor, MT_RECORD_CALL, &call->site, call->start, 0);
        call->cursor += MT_CALL_WORDS;
    }
    mt_call_leave_union(call, call->start);
    mt_call_commit(call);
    mt_withdraw(&call->slot->call_sum);
    mt_stream_reserve(call, 0);
    call->frame = NULL;
    call->polls = NULL;
    if (call->depth)
        mt_nesting_resume(call);
}

/* MPI's own calls are refused like a signal handler's. Nothing is allocated for the latter. */
static mt_frame_state state_of_outer(mt_call *call, const void *address, const void *frame)
{
    callback present = {call->frame, frame, address, call->site.id};
    size_t place = place_of(address, KNOWN_CALLBACKS);
    if (call->nesting && !memcmp(&present, &call->nesting->known[place], sizeof present))
        return MT_FRAME_CALLED_BACK;
    mt_frame_state state = mt_frame_state_of(call->frame, frame);
    if (state != MT_FRAME_CALLED_BACK)
        return state;
    if (mt_process_is_mpi_code(address)) {
        mpis_own[place_of(address, KNOWN_ADDRESSES)] = address;
        return MT_FRAME_INTERRUPTED;
    }
    if (!call->nesting && !(call->nesting = calloc(1, sizeof *call->nesting)))
        return MT_FRAME_INTERRUPTED;
    call->nesting->known[place] = present;
    return state;
}

bool mt_nesting_make_way(mt_call *call, const void *address, const void *frame)
{
    if (mpis_own[place_of(address, KNOWN_ADDRESSES)] == address || mt_section_is_open())
        return false;
    uint64_t now = mt_now();
    mt_section_enter();
    mt_frame_state state = MT_FRAME_LEFT;
    while (call->frame && (state = state_of_outer(call, address, frame)) == MT_FRAME_LEFT)
        end_abandoned(call);
    bool has_way = !call->frame || (state == MT_FRAME_CALLED_BACK && put_aside(call, now));
    mt_section_leave(has_way ? call : NULL);
    return has_way;
}
