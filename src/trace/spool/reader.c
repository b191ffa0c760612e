#include "trace/spool/reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/rows.h"
#include "trace/spool/definitions.h"
#include "trace/spool/excerpt.h"
#include "trace/spool/files.h"
#include "trace/spool/format1.h"
#include "trace/spool/header.h"
#include "trace/spool/memory.h"

enum { LIVE_TRIES = 8, UNDEFINED_IDS = 256 };

typedef struct {
    mt_spool *spool;
    uint64_t offset; /* of the next chunk */
    MT_ARRAY(mt_extent) slots, areas;
    uint64_t generation; /* of the totals read so far */
    uint64_t files_generation, memory_generation;
    uint64_t reserved;          /* definitions found in areas */
    bool unsound[MT_MAX_SLOTS]; /* by slot: its records fail their check */
    bool gap;                   /* some block is neither written, folded nor live */
} scan;

/* NULL if it is not what the head says. */
static char *read_body(const mt_spool *spool, const mt_extent *extent)
{
    char *body = malloc(extent->bytes + 1);
    if (body && mt_spool_read_at(spool, body, extent->bytes, extent->offset) &&
        mt_spool_checksum_is(extent->checksum, body, extent->bytes))
        return body;
    free(body);
    return NULL;
}

static bool is_definition(uint32_t type)
{
    return type >= MT_CHUNK_INFO && type < MT_CHUNK_DEFINITION_END && type != MT_CHUNK_CHANGES;
}

static mt_status take_totals(scan *state, bool whole, const char *body, size_t bytes)
{
    uint64_t generation;
    if (bytes % sizeof(mt_tally) != sizeof generation)
        return MT_ERR_CORRUPT;
    memcpy(&generation, body, sizeof generation);
    if (whole ? generation <= state->generation : generation != state->generation + 1)
        return MT_OK;
    state->generation = generation;
    mt_totals *totals = &state->spool->totals;
    if (whole)
        mt_hash_free(&totals->tallies);
    for (size_t at = sizeof generation; at < bytes; at += sizeof(mt_tally)) {
        mt_tally saved;
        memcpy(&saved, body + at, sizeof saved);
        mt_tally *tally = saved.key ? mt_hash_at(&totals->tallies, saved.key) : NULL;
        if (!tally)
            return MT_ERR_CORRUPT;
        *tally = saved;
    }
    return MT_OK;
}

static mt_status take_block(scan *state, const mt_extent *extent)
{
    mt_block_head block;
    if (extent->bytes < sizeof block || extent->bytes > MT_SLOT_BYTES ||
        !mt_spool_read_at(state->spool, &block, sizeof block, extent->offset) ||
        block.slot >= MT_MAX_SLOTS)
        return MT_ERR_CORRUPT;
    mt_lane *lane = mt_array_at(&state->spool->lanes, block.slot);
    mt_extent *entry = lane ? mt_array_push(&lane->written) : NULL;
    if (!entry)
        return mt_fail_memory();
    *entry = *extent;
    return MT_OK;
}

/* Whether it is whole shows when it is walked. */
static mt_status take_excerpt(scan *state, const mt_extent *extent)
{
    mt_excerpt_head head;
    if (extent->bytes < sizeof head || extent->bytes > MT_MAX_EXCERPT_BYTES ||
        !mt_spool_read_at(state->spool, &head, sizeof head, extent->offset) ||
        head.slot >= MT_MAX_SLOTS)
        return MT_ERR_CORRUPT;
    mt_lane *lane = mt_array_at(&state->spool->lanes, head.slot);
    return lane ? MT_APPEND(&lane->excerpts, head.number, *extent) : mt_fail_memory();
}

static mt_status take_body(scan *state, mt_chunk_type type, const char *body, size_t bytes)
{
    switch (type) {
    case MT_CHUNK_TOTALS:
    case MT_CHUNK_CHANGES:
        return take_totals(state, type == MT_CHUNK_TOTALS, body, bytes);
    case MT_CHUNK_FILES:
        return mt_spool_take_files(state->spool, &state->files_generation, body, bytes);
    case MT_CHUNK_MEMORY:
        return mt_spool_take_memory(state->spool, &state->memory_generation, body, bytes);
    default:
        return mt_spool_define(state->spool, type, body, bytes);
    }
}

static mt_status take_chunk(scan *state, mt_chunk_type type, const mt_extent *extent)
{
    if (type == MT_CHUNK_BLOCK)
        return take_block(state, extent);
    if (type == MT_CHUNK_EXCERPT)
        return take_excerpt(state, extent);
    if (type == MT_CHUNK_SLOT || type == MT_CHUNK_AREA) {
        if (type == MT_CHUNK_SLOT && extent->bytes < MT_SLOT_BYTES)
            return MT_ERR_CORRUPT;
        mt_extent *entry =
            type == MT_CHUNK_SLOT ? mt_array_push(&state->slots) : mt_array_push(&state->areas);
        if (!entry)
            return mt_fail_memory();
        *entry = *extent;
        return MT_OK;
    }
    char *body = read_body(state->spool, extent);
    mt_status status = body ? take_body(state, type, body, extent->bytes) : MT_ERR_CORRUPT;
    free(body);
    return status;
}

static bool read_head(const mt_spool *spool, uint64_t offset, uint64_t end, mt_chunk_head *head)
{
    return offset + sizeof *head <= end && mt_spool_read_at(spool, head, sizeof *head, offset) &&
           mt_chunk_head_is_whole(head) && offset + sizeof *head + head->bytes <= end;
}

/* Where the magic number next appears after a damaged head, or `end`. */
static uint64_t find_magic(const mt_spool *spool, uint64_t offset, uint64_t end)
{
    uint64_t words[512];
    for (offset += 8; offset + 8 <= end;) {
        size_t count = (end - offset) / 8 < MT_COUNT(words) ? (end - offset) / 8 : MT_COUNT(words);
        if (!mt_spool_read_at(spool, words, count * 8, offset))
            break;
        for (size_t i = 0; i < count; i++, offset += 8)
            if (!memcmp(&words[i], &(uint32_t){MT_CHUNK_MAGIC}, 4))
                return offset;
    }
    return end;
}

/* Goes on to the file's present end. What lies past the header's `length` may be a torn write. */
static mt_status scan_chunks(scan *state)
{
    mt_spool *spool = state->spool;
    struct stat file;
    if (fstat(spool->file, &file) != 0)
        return mt_fail(MT_ERR_SYSTEM, "cannot read %s: %m", spool->path);
    spool->size = mt_member_size(spool->file, &spool->member, (uint64_t)file.st_size);
    uint64_t length = mt_checked_get(&spool->header.length);
    if (spool->size < length)
        mt_spool_damage(spool, "the spool is cut short");
    while (state->offset < spool->size) {
        mt_chunk_head head;
        bool promised = state->offset < length;
        mt_status status = MT_ERR_CORRUPT;
        if (read_head(spool, state->offset, spool->size, &head)) {
            mt_extent body = {state->offset + sizeof head, head.bytes, head.checksum};
            status = take_chunk(state, head.type, &body);
            state->offset = body.offset + body.bytes;
        } else if (promised) {
            state->offset = find_magic(spool, state->offset, spool->size);
        } else {
            break;
        }
        if (status == MT_ERR_CORRUPT && promised)
            mt_spool_damage(spool, "a part of the spool is damaged");
        else if (status != MT_ERR_CORRUPT && status != MT_OK)
            return status;
    }
    return MT_OK;
}

static bool may_lie_in_area(uint32_t type)
{
    return type != MT_CHUNK_BLOCK && type != MT_CHUNK_SLOT && type != MT_CHUNK_AREA;
}

/* A chunk in an area may be torn by a kill. What else is lost shows as a gap, or by the count. */
static void scan_area(scan *state, mt_extent area)
{
    mt_chunk_head head;
    uint64_t end = area.offset + area.bytes;
    for (uint64_t at = area.offset;
         read_head(state->spool, at, end, &head) && may_lie_in_area(head.type);) {
        mt_extent body = {at + sizeof head, head.bytes, head.checksum};
        if (take_chunk(state, head.type, &body) != MT_OK)
            return;
        if (head.type == MT_CHUNK_EXCERPT)
            return; /* after it lies the rest of an older one */
        state->reserved += is_definition(head.type);
        at = body.offset + body.bytes;
    }
}

/* NULL if even its head is damaged. A running rank may move on to a new block during a reading. */
static mt_slot *read_slot(scan *state, uint64_t offset, size_t *used)
{
    mt_spool *spool = state->spool;
    mt_slot *slot = malloc(MT_SLOT_BYTES);
    mt_slot_verdict sound = {0};
    for (int try = 0; slot && !sound.records && try < (spool->running ? LIVE_TRIES : 1); try++)
        if (mt_spool_read_at(spool, slot, MT_SLOT_BYTES, offset))
            sound = mt_slot_check(slot, spool->running, used);
    if (!sound.head) {
        free(slot);
        return NULL;
    }
    state->unsound[slot->block.slot] = !sound.records;
    if (!spool->running && !(sound.call && sound.polls && sound.visits))
        mt_spool_damage(spool, "the place where a thread stood is damaged");
    mt_slot *smaller = realloc(slot, sizeof *slot + *used * 8);
    return smaller ? smaller : slot;
}

static void take_slot(scan *state, size_t index)
{
    mt_spool *spool = state->spool;
    const mt_extent *extent = &state->slots.rows[index];
    uint64_t offset = extent->offset + extent->bytes - MT_SLOT_BYTES;
    bool is_old = spool->header.version == 1;
    size_t used = 0;
    mt_slot *slot =
        is_old ? mt_format1_read_slot(spool, offset, &used) : read_slot(state, offset, &used);
    bool unfinished = is_old ? slot && !slot->block.number && !used
                             : !slot && index >= mt_checked_get(&spool->header.slots);
    mt_lane *lane = slot && !unfinished ? mt_array_at(&spool->lanes, slot->block.slot) : NULL;
    if (lane && !lane->live) {
        uint64_t thread = mt_checked_get(&slot->thread);
        lane->live = slot;
        lane->used = used;
        lane->thread = thread <= MT_MAX_THREADS ? (int32_t)thread - 1 : -1;
        return;
    }
    if (!unfinished)
        mt_spool_damage(spool, "a thread's last block is damaged");
    free(slot);
}

static int by_number(const void *a, const void *b)
{
    return MT_ORDER(((const mt_excerpt *)a)->number, ((const mt_excerpt *)b)->number);
}

static void settle_lanes(scan *state)
{
    mt_spool *spool = state->spool;
    for (size_t i = 0; i < spool->lanes.count; i++) {
        mt_lane *lane = &spool->lanes.rows[i];
        uint64_t folded = mt_totals_find(&spool->totals, MT_TALLY_SLOT, (int32_t)i)->slot.block;
        uint64_t known = folded ? folded : lane->written.count; /* the walk checks the numbers */
        MT_SORT(&lane->excerpts, by_number);
        while (lane->excerpts.count &&
               lane->excerpts.rows[lane->excerpts.count - 1].number > folded)
            lane->excerpts.count--;
        if (!lane->live)
            continue;
        lane->tool_ticks = mt_checked_get(&lane->live->tool_ticks);
        lane->live_is_new = lane->live->block.number > known;
        lane->live_is_lost = lane->live_is_new && state->unsound[i];
        state->gap |= lane->live->block.number > known + 1;
    }
}

/* In this order, a block that a running rank moves out of its slot is found in one place at least.
 */
static mt_status scan_spool(scan *state)
{
    mt_spool *spool = state->spool;
    MT_TRY(scan_chunks(state));
    for (size_t i = 0; i < state->slots.count; i++)
        take_slot(state, i);
    MT_TRY(scan_chunks(state));
    for (size_t i = 0; i < state->areas.count; i++)
        scan_area(state, state->areas.rows[i]);
    if (state->slots.count < mt_checked_get(&spool->header.slots) ||
        state->reserved < mt_checked_get(&spool->header.reserved))
        mt_spool_damage(spool, "a part of the spool is damaged");
    if (spool->running) {
        MT_TRY(mt_spool_read_header(spool));
        MT_TRY(scan_chunks(state));                               /* for what the totals name */
        mt_checked_set(&spool->header.ending, MT_ENDING_RUNNING); /* what was copied is not final */
    }
    settle_lanes(state);
    const mt_profile *profile = &spool->profile;
    spool->bounds =
        (mt_id_bounds){spool->header.world_size, (int32_t)profile->threads.count + UNDEFINED_IDS,
                       (int32_t)profile->events.count + UNDEFINED_IDS,
                       (int32_t)profile->regions.count + UNDEFINED_IDS};
    mt_totals_set_window(&spool->totals, &spool->header);
    return MT_OK;
}

static mt_status open_once(mt_spool *spool, const char *path, bool *gap)
{
    MT_TRY(mt_spool_open_header(spool, path));
    scan state = {.spool = spool, .offset = MT_SPOOL_HEADER_BYTES};
    mt_status status = scan_spool(&state);
    *gap = state.gap;
    free(state.slots.rows);
    free(state.areas.rows);
    return status;
}

mt_status mt_spool_open(mt_spool *spool, const char *path)
{
    bool gap = false;
    MT_TRY(open_once(spool, path, &gap));
    for (int try = 1; gap && spool->running && try < LIVE_TRIES; try++) {
        mt_spool_close(spool);
        MT_TRY(open_once(spool, path, &gap));
    }
    /* What a running rank has not copied to the file yet is not lost. */
    uint64_t harmless = spool->running ? MT_UNSAVED_UNMAPPED : 0;
    if (gap || mt_checked_get(&spool->header.unsaved) & ~harmless)
        mt_spool_damage(spool, "some blocks never reached the spool");
    return MT_OK;
}
