#include "trace/spool/walk.h"

#include <stdlib.h>

#include "base/rows.h"
#include "trace/spool/format1.h"

static void lose_block(mt_walk *walk, const mt_walker *at)
{
    mt_spool_damage(walk->spool, "a block of the spool is damaged");
    if (at->time + 1 < walk->timeline_end)
        walk->timeline_end = at->time + 1;
}

static bool read_body(const mt_walk *walk, mt_walker *at, const mt_extent *extent)
{
    mt_block_head *buffer = realloc(at->buffer, extent->bytes);
    if (!buffer)
        return false;
    at->buffer = buffer;
    return mt_spool_read_at(walk->spool, buffer, extent->bytes, extent->offset) &&
           mt_spool_checksum_is(extent->checksum, buffer, extent->bytes);
}

static bool load_written(mt_walk *walk, mt_walker *at, const mt_extent *extent)
{
    if (!read_body(walk, at, extent))
        return false;
    const mt_block_head *block = at->buffer;
    at->number = block->number;
    if (block->number != at->next_block)
        lose_block(walk, at);
    if (block->tool_ticks > at->lane->tool_ticks)
        at->lane->tool_ticks = block->tool_ticks;
    size_t words = (extent->bytes - sizeof *block) / 8;
    if (walk->spool->header.version == 1 && !mt_format1_convert_block(&at->buffer, &words))
        return false;
    mt_cursor_start(&at->cursor, at->buffer, words, &walk->spool->bounds);
    return true;
}

static void start_unwritten(const mt_walk *walk, mt_walker *at, const mt_block_head *block,
                            size_t words)
{
    at->follows_gap |= block->number != at->number + 1;
    at->is_unwritten = true;
    at->number = block->number;
    mt_cursor_start(&at->cursor, block, words, &walk->spool->bounds);
}

/* One that is torn, or that a running rank has replaced, only widens a gap. */
static bool load_excerpt(mt_walk *walk, mt_walker *at, const mt_excerpt *excerpt)
{
    if (excerpt->number <= at->number || !read_body(walk, at, &excerpt->extent))
        return false;
    const mt_excerpt_head *head = (const void *)at->buffer;
    size_t before = sizeof *head + (size_t)head->channels * sizeof(mt_channel);
    if (head->number != excerpt->number || before + sizeof(mt_block_head) > excerpt->extent.bytes)
        return false;
    at->excerpt = head;
    start_unwritten(walk, at, (const void *)((const char *)head + before),
                    (excerpt->extent.bytes - before - sizeof(mt_block_head)) / 8);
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
    at->excerpt = NULL;
    while (at->next_excerpt < lane->excerpts.count)
        if (load_excerpt(walk, at, &lane->excerpts.rows[at->next_excerpt++]))
            return true;
    if (at->next_block++ > lane->written.count || !lane->live_is_new)
        return false;
    bool is_cut = mt_checked_get(&walk->spool->header.cut);
    if (lane->live_is_lost || (!is_cut && lane->live->block.number != at->next_block))
        lose_block(walk, at);
    start_unwritten(walk, at, &lane->live->block, lane->used);
    return true;
}

static mt_heap_entry entry_of(const mt_walk *walk, mt_walker *at)
{
    return (mt_heap_entry){(int64_t)(at->time ^ UINT64_C(1) << 63), at - walk->walkers, at};
}

static void choose_first(mt_walk *walk)
{
    const mt_heap *heap = &walk->heap;
    walk->first = heap->count ? heap->rows[0].item : NULL;
    walk->rival_time = UINT64_MAX;
    for (size_t child = 1; child <= 2 && child < heap->count; child++) {
        const mt_walker *rival = heap->rows[child].item;
        if (rival->time < walk->rival_time)
            walk->rival_time = rival->time;
    }
}

void mt_walk_reorder(mt_walk *walk)
{
    mt_heap_replace(&walk->heap, entry_of(walk, walk->first));
    choose_first(walk);
}

void mt_walk_load(mt_walk *walk)
{
    mt_walker *at = walk->first;
    if (at->cursor.broken)
        lose_block(walk, at);
    if (load_block(walk, at))
        return;
    mt_heap_pop(&walk->heap);
    choose_first(walk);
}

void mt_walk_pass_calls(mt_walk *walk, uint64_t from, uint64_t to)
{
    for (; walk->in_call.count; walk->in_call.count--) {
        mt_lane *lane = walk->in_call.rows[walk->in_call.count - 1];
        uint64_t start = walk->next_call_start = lane->live->call_start;
        if (start >= to)
            return;
        lane->union_at_start = walk->spool->union_ticks + (start > from ? start - from : 0);
    }
    walk->next_call_start = UINT64_MAX;
}

static int by_falling_call_start(const void *a, const void *b)
{
    return MT_ORDER((*(mt_lane *const *)b)->live->call_start,
                    (*(mt_lane *const *)a)->live->call_start);
}

mt_status mt_walk_start(mt_walk *walk, mt_spool *spool)
{
    uint64_t cut = mt_checked_get(&spool->header.cut);
    *walk = (mt_walk){.spool = spool,
                      .walkers = calloc(spool->lanes.count + 1, sizeof(mt_walker)),
                      .timeline_end = cut && !spool->is_thinned ? cut : UINT64_MAX,
                      .covered = mt_checked_get(&spool->header.start)};
    if (!walk->walkers)
        return mt_fail_memory();
    for (size_t i = 0; i < spool->lanes.count; i++) {
        mt_lane *lane = walk->walkers[i].lane = &spool->lanes.rows[i];
        if (lane->live && lane->live->call_start) {
            if (!mt_array_push(&walk->in_call))
                return mt_fail_memory();
            walk->in_call.rows[walk->in_call.count - 1] = lane;
        }
        if (!mt_heap_push(&walk->heap, entry_of(walk, &walk->walkers[i])))
            return mt_fail_memory();
    }
    if (walk->in_call.count)
        qsort(walk->in_call.rows, walk->in_call.count, sizeof(mt_lane *), by_falling_call_start);
    choose_first(walk);
    return MT_OK;
}

mt_status mt_walk_end(mt_walk *walk, mt_status status)
{
    mt_spool *spool = walk->spool;
    mt_walk_pass_calls(walk, UINT64_MAX, UINT64_MAX);
    uint64_t start = mt_checked_get(&spool->header.start);
    uint64_t end = walk->timeline_end < start ? start : walk->timeline_end;
    spool->profile.info.timeline_end_ns = end == UINT64_MAX ? -1 : mt_spool_time_ns(spool, end);
    for (size_t i = 0; walk->walkers && i < spool->lanes.count; i++)
        free(walk->walkers[i].buffer);
    free(walk->walkers);
    free(walk->heap.rows);
    free(walk->in_call.rows);
    return status == MT_OK && spool->totals.incomplete ? mt_fail_memory() : status;
}
