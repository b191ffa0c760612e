#include "trace/spool/walk.h"

#include <stdlib.h>

static void lose_block(mt_walk *walk, const mt_walker *at)
{
    mt_spool_damage(walk->spool, "a block of the spool is damaged");
    if (at->time + 1 < walk->timeline_end)
        walk->timeline_end = at->time + 1;
}

static bool load_written(mt_walk *walk, mt_walker *at, const mt_extent *extent)
{
    mt_block_head *block = realloc(at->buffer, extent->bytes);
    if (!block)
        return false;
    at->buffer = block;
    if (!mt_spool_read_at(walk->spool, block, extent->bytes, extent->offset) ||
        !mt_spool_checksum_is(extent->checksum, block, extent->bytes))
        return false;
    if (block->number != at->next_block)
        lose_block(walk, at);
    if (block->tool_ticks > at->lane->tool_ticks)
        at->lane->tool_ticks = block->tool_ticks;
    mt_cursor_start(&at->cursor, block, (extent->bytes - sizeof *block) / 8, &walk->spool->bounds);
    return true;
}

static bool load_block(mt_walk *walk, mt_walker *at)
{
    const mt_lane *lane = at->lane;
    while (at->next_block < lane->written.count) {
        if (load_written(walk, at, &lane->written.rows[at->next_block++]))
            return true;
        lose_block(walk, at);
    }
    if (at->next_block++ > lane->written.count || !lane->live_is_new)
        return false;
    if (!walk->spool->header.cut && lane->live->block.number != at->next_block)
        lose_block(walk, at);
    mt_cursor_start(&at->cursor, &lane->live->block, lane->live->used, &walk->spool->bounds);
    return true;
}

void mt_walk_reorder(mt_walk *walk)
{
    mt_walker **heap = walk->heap;
    for (size_t place = 0, child; (child = 2 * place + 1) < walk->waiting; place = child) {
        child += child + 1 < walk->waiting && heap[child + 1]->time < heap[child]->time;
        if (heap[place]->time <= heap[child]->time)
            break;
        mt_walker *earlier = heap[child];
        heap[child] = heap[place];
        heap[place] = earlier;
    }
    walk->rival_time = walk->waiting > 1 ? heap[1]->time : UINT64_MAX;
    if (walk->waiting > 2 && heap[2]->time < walk->rival_time)
        walk->rival_time = heap[2]->time;
}

void mt_walk_load(mt_walk *walk)
{
    mt_walker *at = walk->heap[0];
    if (at->cursor.broken)
        lose_block(walk, at);
    if (load_block(walk, at))
        return;
    walk->heap[0] = walk->heap[--walk->waiting];
    mt_walk_reorder(walk);
}

mt_status mt_walk_start(mt_walk *walk, mt_spool *spool)
{
    *walk = (mt_walk){.spool = spool,
                      .walkers = calloc(spool->lanes.count + 1, sizeof(mt_walker)),
                      .heap = calloc(spool->lanes.count + 1, sizeof(mt_walker *)),
                      .timeline_end = spool->header.cut ? spool->header.cut : UINT64_MAX,
                      .covered = spool->header.start};
    if (!walk->walkers || !walk->heap)
        return mt_fail_memory();
    for (size_t i = 0; i < spool->lanes.count; i++) {
        mt_lane *lane = walk->walkers[i].lane = &spool->lanes.rows[i];
        if (lane->live && lane->live->call_start) {
            if (!mt_array_push(&walk->in_call))
                return mt_fail_memory();
            walk->in_call.rows[walk->in_call.count - 1] = lane;
        }
        walk->heap[walk->waiting++] = &walk->walkers[i];
    }
    mt_walk_reorder(walk);
    return MT_OK;
}

mt_status mt_walk_end(mt_walk *walk, mt_status status)
{
    mt_spool *spool = walk->spool;
    uint64_t end =
        walk->timeline_end < spool->header.start ? spool->header.start : walk->timeline_end;
    spool->profile.info.timeline_end_ns = end == UINT64_MAX ? -1 : mt_spool_time_ns(spool, end);
    for (size_t i = 0; walk->walkers && i < spool->lanes.count; i++)
        free(walk->walkers[i].buffer);
    free(walk->walkers);
    free(walk->heap);
    free(walk->in_call.rows);
    return status == MT_OK && spool->totals.incomplete ? mt_fail_memory() : status;
}
