/* Walks the records of a block, and checks each against its bounds. */
#ifndef MT_TRACE_SPOOL_CURSOR_H
#define MT_TRACE_SPOOL_CURSOR_H

#include "trace/spool/format.h"

/* One more than the highest that a record may name. */
typedef struct {
    int32_t ranks, threads, events, regions;
} mt_bounds;

typedef struct {
    mt_record_type type;
    int32_t thread;
    uint32_t site;                     /* of this call, or of the latest one */
    uint64_t start, end, ticks, polls; /* of a call */
    mt_op op;
    mt_record_head head;
    mt_record_span span;
    const mt_reading *readings;
} mt_record;

typedef struct {
    const uint64_t *next, *end;
    const mt_bounds *bounds;
    bool broken; /* the walk ended at a record that makes no sense */
    mt_record record;
} mt_cursor;

void mt_cursor_start(mt_cursor *cursor, const mt_block_head *block, size_t words,
                     const mt_bounds *bounds);

/* Decodes the next record into cursor->record, or returns false. */
bool mt_cursor_next(mt_cursor *cursor);

/* Whether the words at hand hold an operation; a peer that cannot be becomes MT_PEER_NONE. */
bool mt_cursor_decode_op(const uint64_t *words, size_t available, int32_t ranks, mt_op *op);

#endif
