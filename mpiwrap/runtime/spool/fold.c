#include "runtime/spool/fold.h"

#include <stdlib.h>
#include <string.h>

#include "base/rows.h"
#include "runtime/spool/disk.h"
#include "runtime/spool/file.h"
#include "runtime/spool/shares.h"
#include "runtime/state.h"
#include "trace/spool/adding.h"

enum { FIRST_COMMS = 64 };
#define INDISPENSABLE UINT64_MAX

static mt_tally_keys changed; /* since the last save */
static mt_totals totals = {.changed = &changed};
static atomic_size_t tally_count;
static _Atomic uint64_t cost_ticks;
static atomic_bool lacks_room;
static uint64_t generation;
/* An area holds all totals, and then their changes until it is full. The two take turns, so that a
 * kill leaves one whole. */
static mt_area areas[2];
static size_t present;
static uint64_t used_bytes; /* of the present area; 0 before the first save */

mt_status mt_fold_start(void)
{
    MT_TRY(mt_spool_add_area(mt_share_first_totals_bytes(), &areas[0]));
    MT_TRY(mt_spool_add_area(mt_share_first_totals_bytes(), &areas[1]));
    if (mt_settings.profile)
        mt_fold_cut_timeline(1);
    return MT_OK;
}

void mt_fold_cut_timeline(uint64_t ticks)
{
    uint64_t cut = mt_checked_get(&mt_header->cut);
    if (cut && cut <= ticks)
        return;
    mt_checked_set(&mt_header->cut, ticks);
    if (mt_thread_multiple && !mt_checked_get(&mt_header->union_since)) {
        mt_checked_set(&mt_header->union_since, mt_now());
        mt_slow_path_flags |= MT_SLOW_UNION;
    }
}

void mt_fold_reserve(void)
{
    uint64_t bytes = mt_share_totals_bytes();
    for (size_t i = 0; i < MT_COUNT(areas) && !used_bytes; i++)
        if (bytes > areas[i].bytes &&
            mt_disk_check_limit(mt_checked_get(&mt_header->length) + bytes) == MT_OK)
            mt_spool_add_area(bytes, &areas[i]);
}

static size_t body_bytes(size_t tallies)
{
    return sizeof generation + tallies * sizeof(mt_tally);
}

/* Where not all fit, those that reports add up come first, and then the longest stacks. */
static uint64_t worth_of(const mt_tally *tally)
{
    const uint64_t *ticks = tally->stack_ticks;
    switch (mt_tally_kind_of(tally)) {
    case MT_TALLY_STACK:
        return ticks[MT_TIME_RUNNING] + ticks[MT_TIME_BLOCKED] + ticks[MT_TIME_IO] +
               ticks[MT_TIME_MEASURED];
    case MT_TALLY_PATH:
        return tally->path.sampled_ticks + tally->path.exact_ticks;
    case MT_TALLY_FRAME_COUNTS:
        return 0;
    case MT_TALLY_PROGRESS:
        return mt_tally_owner(tally) < FIRST_COMMS ? INDISPENSABLE : 0;
    default:
        return INDISPENSABLE;
    }
}

static int by_falling_worth(const void *a, const void *b)
{
    return MT_ORDER(worth_of(b), worth_of(a));
}

static mt_status put(uint64_t offset, mt_chunk_type type, size_t count, size_t most)
{
    uint64_t *body = malloc(body_bytes(count));
    if (!body)
        return mt_fail_memory();
    body[0] = generation + 1;
    mt_tally *first = (mt_tally *)(body + 1), *next = first;
    if (type == MT_CHUNK_TOTALS) {
        MT_HASH_EACH (tally, &totals.tallies)
            *next++ = *tally;
    } else {
        MT_HASH_EACH (name, &changed)
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no tally is ever removed */
            *next++ = *mt_hash_find(&totals.tallies, name->key);
    }
    if (count > most)
        qsort(first, count, sizeof *first, by_falling_worth);
    mt_status status = count > most && worth_of(&first[most]) == INDISPENSABLE
                           ? mt_fail(MT_ERR_LIMIT, "there is no room for the totals")
                           : mt_spool_put(offset, type, body, body_bytes(MIN(count, most)));
    generation += status == MT_OK;
    free(body);
    return status;
}

static mt_status save_all(void)
{
    mt_area *area = &areas[!present];
    size_t count = totals.tallies.count, needed = sizeof(mt_chunk_head) + body_bytes(count);
    if (needed + needed / 4 > area->bytes)
        mt_spool_add_area(2 * needed, area);
    size_t most = (area->bytes - sizeof(mt_chunk_head) - body_bytes(0)) / sizeof(mt_tally);
    MT_TRY(put(area->offset, MT_CHUNK_TOTALS, count, most));
    lacks_room = count > most;
    present = !present;
    used_bytes = needed;
    return MT_OK;
}

/* Saving all each time would take time that grows with the square of the threads. */
static mt_status save(void)
{
    size_t needed = sizeof(mt_chunk_head) + body_bytes(changed.count);
    if (!used_bytes || totals.incomplete || used_bytes + needed > areas[present].bytes) {
        MT_TRY(save_all());
    } else {
        MT_TRY(put(areas[present].offset + used_bytes, MT_CHUNK_CHANGES, changed.count, SIZE_MAX));
        used_bytes += needed;
    }
    mt_hash_free(&changed);
    memset(totals.recent, 0, sizeof totals.recent);
    return MT_OK;
}

size_t mt_fold_tally_count(void)
{
    return tally_count;
}

bool mt_fold_lacks_room(void)
{
    return lacks_room;
}

uint64_t mt_fold_cost_ticks(void)
{
    return cost_ticks;
}

void mt_fold_block(const mt_block_head *block, size_t words, mt_excerpt_source *source)
{
    mt_id_bounds bounds = {mt_header->world_size, MT_MAX_THREADS, MT_MAX_EVENTS, MT_MAX_REGIONS};
    int64_t before_ns = mt_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t calls = 0;
    mt_cursor cursor = {0};
    mt_record record = {0};
    mt_totals_set_window(&totals, mt_header);
    mt_cursor_start(&cursor, block, words, &bounds);
    for (mt_record_type type; mt_cursor_peek(&cursor, &type);)
        if (mt_cursor_take(&cursor, type, &record)) {
            mt_totals_add(&totals, &record);
            calls += type == MT_RECORD_CALL;
            if (source && mt_record_is_op(type))
                mt_excerpts_count(source, type, &record.op);
        }
    mt_totals_at(&totals, MT_TALLY_SLOT, (int32_t)block->slot, 0)->slot.block = block->number;
    totals.incomplete |= cursor.broken;
    tally_count = totals.tallies.count;
    mt_spool_header_mark(mt_header, MT_UNSAVED_TOTALS, save() != MT_OK || totals.incomplete);
    cost_ticks += calls * mt_header->call_cost_ticks +
                  mt_ticks_in(mt_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns);
}
