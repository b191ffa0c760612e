/* Walks the records of a block, and checks each against its bounds. */
#ifndef MT_TRACE_SPOOL_CURSOR_H
#define MT_TRACE_SPOOL_CURSOR_H

#include "trace/spool/format.h"

/* One more than the highest that a record may name. */
typedef struct {
    int32_t ranks, threads, events, regions;
} mt_id_bounds;

/* What is neither a call nor an operation. */
typedef struct {
    mt_record_head head;
    mt_record_span span;
    const mt_reading *readings;
} mt_rare_record;

typedef struct {
    mt_record_type type;
    int32_t thread;
    uint32_t site;                     /* of this call, or of the latest one */
    uint64_t start, end, ticks, polls; /* of a call; a change of thread has the first */
    mt_op op;
    const mt_rare_record *rare; /* lasts until the cursor moves */
} mt_record;

typedef struct {
    const uint64_t *next, *end;
    const mt_id_bounds *bounds;
    bool broken; /* the walk ended at a record that makes no sense */
    int32_t thread;
    uint32_t site;
    mt_rare_record rare;
} mt_cursor;

void mt_cursor_start(mt_cursor *cursor, const mt_block_head *block, size_t words,
                     const mt_id_bounds *bounds);

/* Each decoder returns the record's words, or 0. */
size_t mt_cursor_decode_rare(mt_cursor *cursor, const uint64_t *words, size_t available);

static inline size_t mt_cursor_decode_call(const uint64_t *words, size_t available,
                                           mt_record *record)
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

/* Whether the words at hand hold an operation; a peer that cannot be becomes MT_PEER_NONE. */
static inline bool mt_cursor_decode_op(const uint64_t *words, size_t available, int32_t ranks,
                                       mt_op *op)
{
    size_t count = mt_op_words(words[0]);
    if (count < 3 || count > MT_OP_MAX_WORDS || count > available)
        return false;
    *op = mt_op_decode(words);
    if (op->peer < MT_PEER_FOREIGN || op->peer >= ranks)
        op->peer = MT_PEER_NONE;
    return op->kind < MT_OP_KIND_COUNT;
}

/* The type of the next record; false if there is none. */
static inline bool mt_cursor_peek(const mt_cursor *cursor, mt_record_type *type)
{
    if (cursor->next == cursor->end)
        return false;
    *type = mt_record_type_of(*cursor->next);
    return true;
}

/* Decodes that record, or breaks the cursor and returns false. */
static inline bool mt_cursor_take(mt_cursor *cursor, mt_record_type type, mt_record *record)
{
    const uint64_t *words = cursor->next;
    size_t available = (size_t)(cursor->end - words), count = 0;
    record->type = type;
    if (type == MT_RECORD_CALL || type == MT_RECORD_POLLS) {
        count = mt_cursor_decode_call(words, available, record);
        cursor->site = record->site;
    } else if (type >= MT_RECORD_DONE && type <= MT_RECORD_COMPLETE) {
        if (mt_cursor_decode_op(words, available, cursor->bounds->ranks, &record->op))
            count = mt_op_words(words[0]);
        record->site = cursor->site;
    } else {
        count = mt_cursor_decode_rare(cursor, words, available);
        record->rare = &cursor->rare;
        record->start = (uint64_t)cursor->rare.head.time;
    }
    if (!count) {
        cursor->broken = true;
        cursor->next = cursor->end;
        return false;
    }
    record->thread = cursor->thread;
    cursor->next = words + count;
    return true;
}

#endif
