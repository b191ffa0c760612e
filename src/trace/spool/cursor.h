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
    union {
        const void *body;
        const mt_thread_times *times;
        const mt_file_use_body *file_use;
    };
    const mt_reading *readings;
    size_t reading_count;
} mt_rare_record;

typedef struct {
    mt_record_type type;
    int32_t thread;
    uint32_t site;              /* of this call, or of the latest one */
    uint64_t start, end, ticks; /* of a call; a change of thread has the first */
    uint64_t calls, polls;
    bool are_repeats; /* the calls were only counted */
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

/* A decoder returns whether the record is one that it knows, and sound. If it is not sound, it
 * breaks the cursor. */
bool mt_cursor_take_rare(mt_cursor *cursor, mt_record_type type);

static inline bool mt_cursor_break(mt_cursor *cursor)
{
    cursor->broken = true;
    cursor->next = cursor->end;
    return false;
}

static inline bool mt_cursor_take_call(mt_cursor *cursor, mt_record *record)
{
    const uint64_t *words = cursor->next;
    bool is_run = record->type == MT_RECORD_POLLS;
    ptrdiff_t count = is_run ? MT_POLLS_WORDS : MT_CALL_WORDS;
    if (cursor->end - words < count || (is_run && (words[2] - 1) >> 56))
        return mt_cursor_break(cursor);
    cursor->next = words + count;
    cursor->site = mt_call_site(words);
    record->start = words[0] >> 8;
    record->ticks = words[1] >> MT_DURATION_SHIFT;
    record->end = record->start + record->ticks;
    record->are_repeats = is_run && words[3] == MT_RUN_OF_REPEATS;
    record->polls = is_run && !record->are_repeats ? words[2] : 0;
    record->calls = is_run ? words[2] : 1;
    if (is_run && words[3] > record->end)
        record->end = words[3];
    return true;
}

/* Whether the operation is of a known kind. A peer that cannot be becomes MT_PEER_NONE. */
static inline bool mt_cursor_decode_op(const uint64_t *words, int32_t ranks, mt_op *op)
{
    *op = mt_op_decode(words);
    if (op->peer < MT_PEER_FOREIGN || op->peer >= ranks)
        op->peer = MT_PEER_NONE;
    return op->kind < MT_OP_KIND_COUNT;
}

static inline bool mt_cursor_take_op(mt_cursor *cursor, mt_record *record)
{
    const uint64_t *words = cursor->next;
    ptrdiff_t count = (ptrdiff_t)mt_op_words(words[0]);
    if (count < 3 || cursor->end - words < count)
        return mt_cursor_break(cursor);
    cursor->next = words + count;
    return mt_cursor_decode_op(words, cursor->bounds->ranks, &record->op);
}

/* The type of the next record; false if there is none. */
static inline bool mt_cursor_peek(const mt_cursor *cursor, mt_record_type *type)
{
    if (cursor->next == cursor->end)
        return false;
    *type = mt_record_type_of(*cursor->next);
    return true;
}

/* Moves past that record. False if it is of a later release, or breaks the cursor. */
static inline bool mt_cursor_take(mt_cursor *cursor, mt_record_type type, mt_record *record)
{
    record->type = type;
    if (type == MT_RECORD_CALL || type == MT_RECORD_POLLS) {
        if (!mt_cursor_take_call(cursor, record))
            return false;
    } else if (mt_record_is_op(type)) {
        if (!mt_cursor_take_op(cursor, record))
            return false;
    } else {
        if (!mt_cursor_take_rare(cursor, type))
            return false;
        record->rare = &cursor->rare;
        record->start = (uint64_t)cursor->rare.head.time;
        record->ticks = cursor->rare.span.ticks;
        record->end = record->start + record->ticks;
        record->calls = record->polls = 0;
        record->are_repeats = false;
    }
    record->site = cursor->site;
    record->thread = cursor->thread;
    return true;
}

#endif
