#include "trace/spool/walk.h"

#include <stdlib.h>

typedef struct {
    mt_lane *lane;
    size_t next_block;
    mt_block_head *buffer;
    mt_cursor cursor;
    uint64_t time; /* of the lane's latest call, or change of thread */
} walker;

typedef struct {
    mt_spool *spool;
    mt_record_visitor *visit;
    void *context;
    walker *walkers;
    walker **heap; /* the walkers that have a record, earliest first */
    size_t waiting;
    MT_ARRAY(mt_lane *) in_call; /* lanes whose slot shows a call */
    uint64_t timeline_end;
    uint64_t covered;   /* the union of MPI time is known up to here */
    uint64_t polls_end; /* of the latest run of polls */
} walk;

static void lose_block(walk *state, const walker *at)
{
    mt_spool_damage(state->spool, "a block of the spool is damaged");
    if (at->time + 1 < state->timeline_end)
        state->timeline_end = at->time + 1;
}

static bool load_written(walk *state, walker *at, const mt_extent *extent)
{
    mt_block_head *block = realloc(at->buffer, extent->bytes);
    if (!block)
        return false;
    at->buffer = block;
    if (!mt_spool_read_at(state->spool, block, extent->bytes, extent->offset) ||
        !mt_spool_checksum_is(extent->checksum, block, extent->bytes))
        return false;
    if (block->number != at->next_block)
        lose_block(state, at);
    if (block->tool_ticks > at->lane->tool_ticks)
        at->lane->tool_ticks = block->tool_ticks;
    mt_cursor_start(&at->cursor, block, (extent->bytes - sizeof *block) / 8, &state->spool->bounds);
    return true;
}

__attribute__((noinline)) static bool load_block(walk *state, walker *at)
{
    const mt_lane *lane = at->lane;
    while (at->next_block < lane->written.count) {
        if (load_written(state, at, &lane->written.rows[at->next_block++]))
            return true;
        lose_block(state, at);
    }
    if (at->next_block++ > lane->written.count || !lane->live_is_new)
        return false;
    if (!state->spool->header.cut && lane->live->block.number != at->next_block)
        lose_block(state, at);
    mt_cursor_start(&at->cursor, &lane->live->block, lane->live->used, &state->spool->bounds);
    return true;
}

static inline bool advance(walk *state, walker *at)
{
    while (!mt_cursor_next(&at->cursor)) {
        if (at->cursor.broken)
            lose_block(state, at);
        if (!load_block(state, at))
            return false;
    }
    const mt_record *record = &at->cursor.record;
    if (record->type <= MT_RECORD_POLLS)
        at->time = record->start;
    else if (record->type == MT_RECORD_THREAD)
        at->time = (uint64_t)record->head.time;
    return true;
}

static void sift_down(walk *state, size_t place)
{
    walker **heap = state->heap;
    for (size_t child; (child = 2 * place + 1) < state->waiting; place = child) {
        child += child + 1 < state->waiting && heap[child + 1]->time < heap[child]->time;
        if (heap[place]->time <= heap[child]->time)
            return;
        walker *earlier = heap[child];
        heap[child] = heap[place];
        heap[place] = earlier;
    }
}

/* A run of polls counts as if they came without gaps, which is exact unless threads overlap. */
static void cover(walk *state, const mt_record *call)
{
    mt_spool *spool = state->spool;
    if (call->end > spool->latest)
        spool->latest = call->end;
    if (call->start >= spool->totals.window_start)
        return;
    uint64_t from = call->start > state->covered ? call->start : state->covered;
    uint64_t to = call->start + call->ticks;
    if (spool->header.end && to > spool->header.end)
        to = spool->header.end;
    if (call->start < state->polls_end || (call->polls > 1 && call->start < state->covered))
        spool->profile.info.mpi_time_estimated = 1;
    if (call->polls > 1 && call->end > state->polls_end)
        state->polls_end = call->end;
    if (to > from) {
        spool->union_ticks += to - from;
        state->covered = to;
        for (size_t i = 0; i < state->in_call.count; i++) {
            mt_lane *lane = state->in_call.rows[i];
            uint64_t since = lane->live->call_start > from ? lane->live->call_start : from;
            lane->union_after_start += to > since ? to - since : 0;
        }
    }
}

static mt_status run(walk *state)
{
    for (size_t i = 0; i < state->spool->lanes.count; i++) {
        mt_lane *lane = state->walkers[i].lane = &state->spool->lanes.rows[i];
        if (lane->live && lane->live->call_start) {
            if (!mt_array_push(&state->in_call))
                return mt_fail_memory();
            state->in_call.rows[state->in_call.count - 1] = lane;
        }
        if (advance(state, &state->walkers[i]))
            state->heap[state->waiting++] = &state->walkers[i];
    }
    for (size_t place = state->waiting; place-- > 0;)
        sift_down(state, place);
    while (state->waiting) {
        walker *at = state->heap[0];
        const mt_record *record = &at->cursor.record;
        mt_totals_add(&state->spool->totals, record);
        if (record->type <= MT_RECORD_POLLS)
            cover(state, record);
        if (state->visit && at->time < state->timeline_end)
            MT_TRY(state->visit(state->context, record));
        if (!advance(state, at))
            state->heap[0] = state->heap[--state->waiting];
        if (state->waiting > 1)
            sift_down(state, 0);
    }
    return state->spool->totals.incomplete ? mt_fail_memory() : MT_OK;
}

mt_status mt_spool_walk(mt_spool *spool, mt_record_visitor *visit, void *context)
{
    walk state = {.spool = spool,
                  .visit = visit,
                  .context = context,
                  .walkers = calloc(spool->lanes.count + 1, sizeof(walker)),
                  .heap = calloc(spool->lanes.count + 1, sizeof(walker *)),
                  .timeline_end = spool->header.cut ? spool->header.cut : UINT64_MAX,
                  .covered = spool->header.start};
    mt_status status = state.walkers && state.heap ? run(&state) : mt_fail_memory();
    if (state.timeline_end < spool->header.start)
        state.timeline_end = spool->header.start;
    spool->profile.info.timeline_end_ns =
        state.timeline_end == UINT64_MAX ? -1 : mt_spool_time_ns(spool, state.timeline_end);
    for (size_t i = 0; state.walkers && i < spool->lanes.count; i++)
        free(state.walkers[i].buffer);
    free(state.walkers);
    free(state.heap);
    free(state.in_call.rows);
    return status;
}
