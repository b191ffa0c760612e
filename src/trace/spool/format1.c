#include "trace/spool/format1.h"

#include <stdlib.h>
#include <string.h>

enum { POLLS_WORDS = 4, SLOT_WORDS = MT_SLOT_BYTES / 8 - 256, LIVE_TRIES = 8 };

/* The fixed part and its checksum are the present format's. */
typedef struct {
    char fixed[offsetof(mt_spool_header, beats)];
    mt_anchor beats[2];
    uint64_t beat;
    uint32_t ending, unsaved;
    uint64_t start, end, cut, length, paused_ticks, paused_since;
    uint64_t union_since, union_ticks, inside;
    int64_t end_cpu, preemptions;
    uint64_t final_checksum; /* of the above, once finalized; else 0 */
} old_header;

_Static_assert(sizeof(old_header) <= sizeof(mt_spool_header), "it was read with the header");

typedef struct {
    uint64_t used, call_start;
    uint32_t call_site, awaited_count;
    uint64_t awaited[MT_MAX_AWAITED][MT_OP_MAX_WORDS];
    uint64_t polls_start;
    uint32_t polls_awaited_count;
    int32_t thread;
    uint64_t final_used, final_checksum; /* of the block's head and words, once finalized */
    mt_block_head block;
    uint64_t words[];
} old_slot;

bool mt_format1_convert_header(mt_spool_header *header)
{
    old_header old;
    memcpy(&old, header, sizeof old);
    if (!mt_spool_checksum_is(header->checksum, header, offsetof(mt_spool_header, checksum)) ||
        (old.final_checksum &&
         !mt_spool_checksum_is(old.final_checksum, &old, offsetof(old_header, final_checksum))))
        return false;
    memset(header->beats, 0, sizeof *header - sizeof old.fixed);
    header->beats[0].anchor = old.beats[old.beat % 2];
    uint64_t pauses = old.paused_ticks << 1;
    mt_checked_set(&header->ending, old.ending);
    mt_checked_set(&header->unsaved, old.unsaved);
    mt_checked_set(&header->start, old.start);
    mt_checked_set(&header->end, old.end);
    mt_checked_set(&header->cut, old.cut);
    mt_checked_set(&header->length, old.length);
    mt_checked_set(&header->pauses,
                   old.paused_since ? mt_pauses_switched(pauses, old.paused_since) : pauses);
    mt_checked_set(&header->union_since, old.union_since);
    mt_checked_set(&header->union_ticks, old.union_ticks);
    mt_checked_set(&header->inside, old.inside);
    mt_checked_set(&header->end_cpu, (uint64_t)old.end_cpu + 1);
    mt_checked_set(&header->preemptions, (uint64_t)old.preemptions + 1);
    return true;
}

/* 0 if the word begins no record. A head gave the number of its readings, not of its words. */
static size_t old_record_words(uint64_t first)
{
    mt_record_type type = mt_record_type_of(first);
    if (type == MT_RECORD_POLLS)
        return POLLS_WORDS;
    if (type < MT_RECORD_THREAD)
        return mt_record_words(first);
    size_t readings = (uint16_t)(first >> 16);
    return type > MT_RECORD_VISIT || readings > MT_MAX_READINGS
               ? 0
               : mt_record_fixed_words(type) + readings * MT_READING_WORDS;
}

static size_t room_for(size_t old_words)
{
    return (old_words + old_words / POLLS_WORDS + 1) * 8;
}

/* Where the records make no sense, a zero ends them, which breaks a cursor. */
static size_t convert_records(const uint64_t *old, size_t count, uint64_t *words)
{
    uint64_t *next = words;
    for (size_t at = 0, length; at < count; at += length) {
        length = old_record_words(old[at]);
        if (!length || length > count - at) {
            *next++ = 0;
            break;
        }
        mt_record_type type = mt_record_type_of(old[at]);
        memcpy(next, old + at, length * 8);
        if (type >= MT_RECORD_THREAD)
            *next = (*next & ~(UINT64_C(0xffff) << 16)) | length << 16;
        if (type == MT_RECORD_POLLS)
            next[POLLS_WORDS] = mt_polls_check(next);
        next += mt_record_words(*next);
    }
    return (size_t)(next - words);
}

bool mt_format1_convert_block(mt_block_head **block, size_t *words)
{
    mt_block_head *old = *block, *converted = malloc(sizeof *old + room_for(*words));
    if (!converted)
        return false;
    *converted = *old;
    *words = convert_records((const uint64_t *)(old + 1), *words, (uint64_t *)(converted + 1));
    *block = converted;
    free(old);
    return true;
}

/* The rank empties a slot before it counts the block number up. So a copy is sound if the number
 * is the same before and after it. */
static old_slot *copy_slot(const mt_spool *spool, uint64_t offset)
{
    uint64_t number_at = offset + offsetof(old_slot, block.number), before, used, after;
    for (int try = 0; try < LIVE_TRIES; try++) {
        if (!mt_spool_read_at(spool, &before, 8, number_at) ||
            !mt_spool_read_at(spool, &used, 8, offset) || used > SLOT_WORDS)
            return NULL;
        old_slot *slot = malloc(sizeof *slot + used * 8);
        if (slot && mt_spool_read_at(spool, slot, sizeof *slot + used * 8, offset) &&
            mt_spool_read_at(spool, &after, 8, number_at) && before == after) {
            slot->used = used;
            return slot;
        }
        free(slot);
    }
    return NULL;
}

static bool is_whole(const mt_spool *spool, const old_slot *slot)
{
    return slot->block.slot < MT_MAX_SLOTS && slot->call_site < MT_MAX_SITES &&
           (mt_checked_get(&spool->header.ending) != MT_ENDING_FINALIZED ||
            (slot->final_used == slot->used &&
             mt_spool_checksum_is(slot->final_checksum, &slot->block,
                                  sizeof slot->block + slot->used * 8)));
}

mt_slot *mt_format1_read_slot(const mt_spool *spool, uint64_t offset, size_t *used)
{
    old_slot *old = copy_slot(spool, offset);
    mt_slot *slot =
        old && is_whole(spool, old) ? calloc(1, sizeof *slot + room_for(old->used)) : NULL;
    if (slot) {
        slot->call_start = old->call_start;
        slot->call_site = old->call_site;
        slot->awaited_count = old->awaited_count;
        memcpy(slot->awaited, old->awaited, sizeof slot->awaited);
        memcpy(slot->polled, old->awaited, sizeof slot->polled);
        slot->polls_start = old->polls_start;
        slot->polled_count = old->polls_awaited_count;
        mt_checked_set(&slot->thread, (uint32_t)old->thread + 1);
        mt_checked_set(&slot->tool_ticks, old->block.tool_ticks);
        slot->block = old->block;
        *used = convert_records(old->words, old->used, slot->words);
    }
    free(old);
    return slot;
}
