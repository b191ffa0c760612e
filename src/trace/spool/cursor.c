#include "trace/spool/cursor.h"

#include <string.h>

static bool is_below(int32_t id, int32_t bound)
{
    return id >= 0 && id < bound;
}

void mt_cursor_start(mt_cursor *cursor, const mt_block_head *block, size_t words,
                     const mt_id_bounds *bounds)
{
    cursor->next = (const uint64_t *)(block + 1);
    cursor->bounds = bounds;
    cursor->broken = !is_below(block->thread, bounds->threads) || block->site >= MT_MAX_SITES;
    cursor->end = cursor->next + (cursor->broken ? 0 : words);
    cursor->thread = block->thread;
    cursor->site = (uint32_t)block->site;
}

static bool is_known(mt_record_type type)
{
    return type == MT_RECORD_THREAD || type == MT_RECORD_SAMPLE || type == MT_RECORD_TIMES ||
           type == MT_RECORD_FILE_USE || mt_record_has_span(type);
}

static bool is_sound_stack(const mt_rare_record *record)
{
    bool is_path = record->head.type == MT_RECORD_PATH;
    return record->span.owner >= MT_NO_FRAME && record->span.owner < MT_MAX_TREE_FRAMES &&
           is_below(record->span.depth, is_path ? MT_MAX_SITES : MT_TIME_KIND_COUNT) &&
           record->head.boundary < MT_DOING_PAUSED;
}

static bool is_within_bounds(const mt_rare_record *record, const mt_id_bounds *bounds)
{
    mt_record_type type = record->head.type;
    for (size_t i = 0; i < record->reading_count; i++)
        if (!is_below(record->readings[i].event, bounds->events))
            return false;
    if (mt_record_has_frame(type))
        return is_below(record->head.thread, bounds->threads) && is_sound_stack(record);
    bool of_node = type == MT_RECORD_SAMPLE && record->head.thread == MT_WHOLE_NODE;
    int32_t owners = type == MT_RECORD_VISIT ? bounds->regions : MT_MAX_SITES;
    return (of_node || is_below(record->head.thread, bounds->threads)) &&
           (!mt_record_has_span(type) || is_below(record->span.owner, owners)) &&
           record->head.boundary <= MT_BOUNDARY_EXIT;
}

bool mt_cursor_take_rare(mt_cursor *cursor, mt_record_type type)
{
    const uint64_t *words = cursor->next;
    size_t count = mt_record_words(words[0]), fixed = mt_record_fixed_words(type);
    if (!count || count > (size_t)(cursor->end - words) || (is_known(type) && count < fixed))
        return mt_cursor_break(cursor);
    cursor->next = words + count;
    if (!is_known(type))
        return false;

    mt_rare_record *record = &cursor->rare;
    memcpy(&record->head, words, sizeof record->head);
    if (mt_record_has_span(type))
        memcpy(&record->span, words + sizeof record->head / 8, sizeof record->span);
    record->body = words + sizeof record->head / 8;
    record->readings = (const mt_reading *)(words + fixed);
    record->reading_count = (count - fixed) / MT_READING_WORDS;
    if (!is_within_bounds(record, cursor->bounds))
        return mt_cursor_break(cursor);
    if (type == MT_RECORD_THREAD)
        cursor->thread = record->head.thread;
    if (type == MT_RECORD_CALL_PART)
        cursor->site = (uint32_t)record->span.owner;
    return true;
}
