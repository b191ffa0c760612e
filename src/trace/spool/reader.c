/* Finds the chunks of a spool, which may be damaged or still growing. */
#include "trace/spool/reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LIVE_TRIES = 8, UNDEFINED_IDS = 256 };

typedef struct {
    mt_spool *spool;
    uint64_t offset; /* of the next chunk */
    MT_ARRAY(mt_extent) slots, areas;
    uint64_t generation; /* of the totals read so far */
    bool gap;            /* some block is neither written, folded nor live */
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

static mt_status take_totals(scan *state, const char *body, size_t bytes)
{
    uint64_t generation;
    if (bytes % sizeof(mt_tally) != sizeof generation)
        return MT_ERR_CORRUPT;
    memcpy(&generation, body, sizeof generation);
    if (generation <= state->generation)
        return MT_OK;
    state->generation = generation;
    mt_map *tallies = &state->spool->totals.tallies;
    mt_map_free(tallies);
    for (size_t at = sizeof generation; at < bytes; at += sizeof(mt_tally)) {
        mt_tally saved;
        memcpy(&saved, body + at, sizeof saved);
        mt_tally *tally = saved.key ? mt_map_find_or_add(tallies, saved.key) : NULL;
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
    lane->last_written++; /* the walk checks that the blocks agree */
    return MT_OK;
}

static mt_status take_chunk(scan *state, mt_chunk_type type, const mt_extent *extent)
{
    if (type == MT_CHUNK_BLOCK)
        return take_block(state, extent);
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
    mt_status status = !body ? MT_ERR_CORRUPT
                       : type == MT_CHUNK_TOTALS
                           ? take_totals(state, body, extent->bytes)
                           : mt_spool_define(state->spool, type, body, extent->bytes);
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
    spool->size = (uint64_t)file.st_size;
    if (spool->size < spool->header.length)
        mt_spool_damage(spool, "the spool is cut short");
    while (state->offset < spool->size) {
        mt_chunk_head head;
        bool promised = state->offset < spool->header.length;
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

/* A chunk in an area may be torn by a kill; what that loses shows as a gap or an undefined id. */
static void scan_area(scan *state, mt_extent area)
{
    mt_chunk_head head;
    uint64_t end = area.offset + area.bytes;
    for (uint64_t at = area.offset;
         read_head(state->spool, at, end, &head) && head.type >= MT_CHUNK_TOTALS;) {
        mt_extent body = {at + sizeof head, head.bytes, head.checksum};
        if (take_chunk(state, head.type, &body) != MT_OK || head.type == MT_CHUNK_TOTALS)
            return;
        at = body.offset + body.bytes;
    }
}

/* The rank empties a slot before it counts the block number up. So a copy is sound if the number
 * is the same before and after it. */
static mt_slot *copy_slot(const mt_spool *spool, uint64_t offset)
{
    uint64_t number_at = offset + offsetof(mt_slot, block.number), before, used, after;
    for (int try = 0; try < LIVE_TRIES; try++) {
        if (!mt_spool_read_at(spool, &before, 8, number_at) ||
            !mt_spool_read_at(spool, &used, 8, offset + offsetof(mt_slot, used)) ||
            used > MT_SLOT_WORDS)
            return NULL;
        mt_slot *slot = malloc(offsetof(mt_slot, words) + used * 8);
        if (slot && mt_spool_read_at(spool, slot, offsetof(mt_slot, words) + used * 8, offset) &&
            mt_spool_read_at(spool, &after, 8, number_at) && before == after) {
            slot->used = used;
            return slot;
        }
        free(slot);
    }
    return NULL;
}

static bool slot_is_whole(const mt_spool *spool, const mt_slot *slot)
{
    return slot->block.slot < MT_MAX_SLOTS && slot->call_site < MT_MAX_SITES &&
           (spool->header.ending != MT_ENDING_FINALIZED ||
            (slot->final_used == slot->used &&
             mt_spool_checksum_is(slot->final_checksum, &slot->block,
                                  sizeof slot->block + slot->used * 8)));
}

static void take_slot(scan *state, const mt_extent *extent)
{
    mt_slot *slot = copy_slot(state->spool, extent->offset + extent->bytes - MT_SLOT_BYTES);
    bool unused =
        slot && !slot->block.number && !slot->used &&
        state->spool->header.ending != MT_ENDING_FINALIZED; /* the rank died while making it */
    mt_lane *lane = slot && !unused && slot_is_whole(state->spool, slot)
                        ? mt_array_at(&state->spool->lanes, slot->block.slot)
                        : NULL;
    if (lane && !lane->live) {
        lane->live = slot;
        return;
    }
    if (!unused)
        mt_spool_damage(state->spool, "a thread's last block is damaged");
    free(slot);
}

static void settle_lanes(scan *state)
{
    mt_spool *spool = state->spool;
    for (size_t i = 0; i < spool->lanes.count; i++) {
        mt_lane *lane = &spool->lanes.rows[i];
        const mt_tally *folded =
            mt_map_find(&spool->totals.tallies, mt_tally_key(MT_TALLY_SLOT, (int32_t)i, 0));
        uint64_t known = folded ? folded->slot.block : lane->last_written;
        if (!lane->live)
            continue;
        lane->tool_ticks = lane->live->block.tool_ticks;
        lane->live_is_new = lane->live->block.number > known;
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
        take_slot(state, &state->slots.rows[i]);
    MT_TRY(scan_chunks(state));
    for (size_t i = 0; i < state->areas.count; i++)
        scan_area(state, state->areas.rows[i]);
    if (spool->running) {
        MT_TRY(mt_spool_read_header(spool));
        MT_TRY(scan_chunks(state)); /* for what the totals name */
        spool->running = true;
        spool->header.ending = MT_ENDING_RUNNING; /* what was copied above is not final */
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
    if (gap || spool->header.unsaved)
        mt_spool_damage(spool, "some blocks never reached the spool");
    return MT_OK;
}

void mt_spool_close(mt_spool *spool)
{
    if (spool->file >= 0)
        close(spool->file);
    for (size_t i = 0; i < spool->lanes.count; i++) {
        free(spool->lanes.rows[i].written.rows);
        free(spool->lanes.rows[i].live);
    }
    free(spool->lanes.rows);
    mt_map_free(&spool->totals.tallies);
    mt_profile_free(&spool->profile);
    *spool = (mt_spool){.file = -1};
}
