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

size_t mt_cursor_decode_rare(mt_cursor *cursor, const uint64_t *words, size_t available)
{
    const mt_id_bounds *bounds = cursor->bounds;
    mt_rare_record *record = &cursor->rare;
    mt_record_type type = mt_record_type_of(words[0]);
    bool has_span = type >= MT_RECORD_SITE_COUNTS;
    size_t fixed = (sizeof record->head + (has_span ? sizeof record->span : 0)) / 8;
    if (type < MT_RECORD_THREAD || type > MT_RECORD_VISIT || available < fixed)
        return 0;
    memcpy(&record->head, words, sizeof record->head);
    if (has_span)
        memcpy(&record->span, words + sizeof record->head / 8, sizeof record->span);
    size_t count = fixed + record->head.readings * sizeof(mt_reading) / 8;
    if (available < count)
        return 0;
    record->readings = (const mt_reading *)(words + fixed);
    for (size_t i = 0; i < record->head.readings; i++)
        if (!is_below(record->readings[i].event, bounds->events))
            return 0;

    bool of_node = type == MT_RECORD_SAMPLE && record->head.thread == MT_WHOLE_NODE;
    int32_t owners = type == MT_RECORD_VISIT ? bounds->regions : MT_MAX_SITES;
    if ((!of_node && !is_below(record->head.thread, bounds->threads)) ||
        (has_span && !is_below(record->span.owner, owners)) ||
        record->head.boundary > MT_BOUNDARY_EXIT)
        return 0;
    if (type == MT_RECORD_THREAD)
        cursor->thread = record->head.thread;
    return count;
}
