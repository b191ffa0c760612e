#include "trace/spool/cursor.h"

#include <string.h>

static bool is_below(int32_t id, int32_t bound)
{
    return id >= 0 && id < bound;
}

void mt_cursor_start(mt_cursor *cursor, const mt_block_head *block, size_t words,
                     const mt_bounds *bounds)
{
    cursor->next = (const uint64_t *)(block + 1);
    cursor->bounds = bounds;
    cursor->broken = !is_below(block->thread, bounds->threads) || block->site >= MT_MAX_SITES;
    cursor->end = cursor->next + (cursor->broken ? 0 : words);
    cursor->record.thread = block->thread;
    cursor->record.site = (uint32_t)block->site;
}

/* Each decoder returns the record's words, or 0. */
static size_t decode_call(const uint64_t *words, size_t available, mt_record *record)
{
    bool is_run = record->type == MT_RECORD_POLLS;
    size_t count = is_run ? MT_POLLS_WORDS : MT_CALL_WORDS;
    if (available < count)
        return 0;
    record->site = mt_call_site(words);
    record->start = words[0] >> 8;
    record->ticks = words[1] >> MT_DURATION_SHIFT;
    record->end = record->start + record->ticks;
    record->polls = is_run ? words[2] : 0;
    if (is_run && words[3] > record->end)
        record->end = words[3];
    return is_run && (record->polls - 1) >> 56 ? 0 : count;
}

bool mt_cursor_decode_op(const uint64_t *words, size_t available, int32_t ranks, mt_op *op)
{
    size_t count = mt_op_words(words[0]);
    if (count < 3 || count > MT_OP_MAX_WORDS || count > available)
        return false;
    *op = mt_op_decode(words);
    if (op->peer < MT_PEER_FOREIGN || op->peer >= ranks)
        op->peer = MT_PEER_NONE;
    return op->kind < MT_OP_KIND_COUNT;
}

/* Rare, and kept out of the way of the others. */
__attribute__((noinline)) static size_t decode_readings(const uint64_t *words, size_t available,
                                                        const mt_bounds *bounds, mt_record *record)
{
    bool has_span = record->type >= MT_RECORD_SITE_COUNTS;
    size_t fixed = (sizeof record->head + (has_span ? sizeof record->span : 0)) / 8;
    if (available < fixed)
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

    bool of_node = record->type == MT_RECORD_SAMPLE && record->head.thread == MT_WHOLE_NODE;
    int32_t owners = record->type == MT_RECORD_VISIT ? bounds->regions : MT_MAX_SITES;
    if ((!of_node && !is_below(record->head.thread, bounds->threads)) ||
        (has_span && !is_below(record->span.owner, owners)) ||
        record->head.boundary > MT_BOUNDARY_EXIT)
        return 0;
    if (record->type == MT_RECORD_THREAD)
        record->thread = record->head.thread;
    return count;
}

__attribute__((flatten)) bool mt_cursor_next(mt_cursor *cursor)
{
    const uint64_t *words = cursor->next;
    size_t available = (size_t)(cursor->end - words), count = 0;
    if (!available)
        return false;
    mt_record *record = &cursor->record;
    record->type = mt_record_type_of(words[0]);
    switch (record->type) {
    case MT_RECORD_CALL:
    case MT_RECORD_POLLS:
        count = decode_call(words, available, record);
        break;
    case MT_RECORD_DONE:
    case MT_RECORD_POST:
    case MT_RECORD_COMPLETE:
        if (mt_cursor_decode_op(words, available, cursor->bounds->ranks, &record->op))
            count = mt_op_words(words[0]);
        break;
    case MT_RECORD_THREAD:
    case MT_RECORD_SAMPLE:
    case MT_RECORD_SITE_COUNTS:
    case MT_RECORD_VISIT:
        count = decode_readings(words, available, cursor->bounds, record);
        break;
    }
    cursor->broken = !count;
    cursor->next = count ? words + count : cursor->end;
    return count;
}
