/* The records in a block: whole 64-bit words, the type in the low four bits of the first. Times
 * are ticks since the spool's first anchor. Calls and operations, which the hot path writes, are
 * packed by hand; the rarer records are structures with a length. */
#ifndef MT_TRACE_SPOOL_RECORD_H
#define MT_TRACE_SPOOL_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "trace/rank.h"

typedef enum {
    MT_RECORD_CALL = 1,
    MT_RECORD_POLLS,    /* a call's two words, then the count and the end of the last poll */
    MT_RECORD_DONE,     /* an operation that the latest call both posted and completed */
    MT_RECORD_POST,     /* one that it posted */
    MT_RECORD_COMPLETE, /* one that it completed */
    MT_RECORD_THREAD,   /* whose the following records are, and from when */
    MT_RECORD_SAMPLE,
    MT_RECORD_SITE_COUNTS,
    MT_RECORD_VISIT,
} mt_record_type;

enum { MT_CALL_WORDS = 2, MT_POLLS_WORDS = 4, MT_OP_MAX_WORDS = 6, MT_MAX_SITES = 1 << 16 };

static inline mt_record_type mt_record_type_of(uint64_t word)
{
    return (mt_record_type)(word & 0xf);
}

/* 56 bits of start and 52 of duration: 166 and 10 days at 5 GHz. */
enum { MT_DURATION_SHIFT = 12 };

static inline void mt_call_encode(uint64_t *words, mt_record_type type, uint32_t site,
                                  uint64_t start, uint64_t duration)
{
    words[0] = start << 8 | (site >> 12) << 4 | type;
    words[1] = duration << MT_DURATION_SHIFT | (site & 0xfff);
}

static inline uint32_t mt_call_site(const uint64_t *words)
{
    return (uint32_t)((words[0] & 0xf0) << 8 | (words[1] & 0xfff));
}

/* A send, receive, collective, one-sided or file operation; see mt_op_row. Set `peer` and `tag`
 * to MT_PEER_NONE and MT_TAG_NONE where there are none. */
typedef struct {
    int64_t bytes_sent;     /* counted when it is posted */
    int64_t bytes_received; /* counted when it completes */
    int64_t sequence;
    uint64_t request; /* set by mt_call_post: a serial number, then 16 bits of the posting site */
    uint32_t comm;
    int32_t peer, tag;
    uint16_t flags;
    uint8_t kind;
} mt_op;

/* On a completion: no recorded call did it. */
enum { MT_OP_ENDED_UNSEEN = 1 << 15 };

/* Sends and receives take three words, or four with a request; all else takes six. */
static inline size_t mt_op_encode(uint64_t *words, mt_record_type type, const mt_op *op, bool whole)
{
    whole |= op->kind > MT_OP_RECEIVE;
    size_t count = whole ? MT_OP_MAX_WORDS : type == MT_RECORD_DONE ? 3 : 4;
    words[0] = (uint64_t)op->comm << 32 | (uint64_t)op->flags << 16 | (uint64_t)op->kind << 8 |
               count << 4 | type;
    words[1] = (uint64_t)(uint32_t)op->tag << 32 | (uint32_t)op->peer;
    words[2] =
        (uint64_t)(!whole && op->kind == MT_OP_RECEIVE ? op->bytes_received : op->bytes_sent);
    if (count > 3)
        words[3] = op->request;
    if (whole) {
        words[4] = (uint64_t)op->bytes_received;
        words[5] = (uint64_t)op->sequence;
    }
    return count;
}

static inline size_t mt_op_words(uint64_t first_word)
{
    return first_word >> 4 & 0xf;
}

static inline mt_op mt_op_decode(const uint64_t *words)
{
    size_t count = mt_op_words(words[0]);
    mt_op op = {.comm = (uint32_t)(words[0] >> 32),
                .flags = (uint16_t)(words[0] >> 16),
                .kind = (uint8_t)(words[0] >> 8),
                .peer = (int32_t)words[1],
                .tag = (int32_t)(words[1] >> 32),
                .bytes_sent = (int64_t)words[2],
                .request = count > 3 ? words[3] : 0};
    if (count == MT_OP_MAX_WORDS) {
        op.bytes_received = (int64_t)words[4];
        op.sequence = (int64_t)words[5];
    } else if (op.kind == MT_OP_RECEIVE) {
        op.bytes_received = op.bytes_sent;
        op.bytes_sent = 0;
    }
    return op;
}

typedef struct {
    int32_t event;
    uint32_t flags; /* MT_COUNT_* */
    int64_t value, in_mpi;
} mt_reading;

enum { MT_MAX_READINGS = 1024 };

/* The head of the other records; `readings` of mt_reading follow. */
typedef struct {
    uint8_t type;
    uint8_t boundary; /* of a sample; of a visit, 1 if it lies within a visit to the same region */
    uint16_t readings;
    int32_t thread;
    int64_t time; /* ticks; nanoseconds for a node's sample */
} mt_record_head;

/* Between the head and the readings of SITE_COUNTS and VISIT. */
typedef struct {
    int32_t owner, depth;
    uint64_t ticks, mpi_ticks;
} mt_record_span;

#endif
