/* The records in a block: whole 64-bit words, of which the first gives the type and the length.
 * Times are ticks since the spool's first anchor. Calls and operations, which the hot path writes,
 * are packed by hand; all other records begin with a mt_record_head. */
#ifndef MT_TRACE_SPOOL_RECORD_H
#define MT_TRACE_SPOOL_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "trace/rank.h"

typedef enum {
    MT_RECORD_CALL = 1,
    MT_RECORD_POLLS,    /* a call's two words, the count, the end of the last poll, and a check */
    MT_RECORD_DONE,     /* an operation that the latest call both posted and completed */
    MT_RECORD_POST,     /* one that it posted */
    MT_RECORD_COMPLETE, /* one that it completed */
    /* The type of the rest is a whole byte, whose low four bits are at least these. */
    MT_RECORD_THREAD, /* whose the following records are, and from when */
    MT_RECORD_SAMPLE,
    MT_RECORD_SITE_COUNTS,
    MT_RECORD_VISIT,
    MT_RECORD_CALL_PART, /* a call's time up to one that a callback made from inside it */
    MT_RECORD_STACK, /* a span with the frame as owner and the mt_time_kind as depth; it ends then
                      */
    MT_RECORD_PATH,  /* time in MPI: a span with the frame as owner and the site as depth */
    MT_RECORD_TIMES, /* mt_thread_times, up to then */
    MT_RECORD_FILE_USE, /* mt_file_use_body, up to then */
} mt_record_type;

enum { MT_CALL_WORDS = 2, MT_POLLS_WORDS = 5, MT_OP_MAX_WORDS = 6, MT_MAX_SITES = 1 << 16 };
enum { MT_MAX_TREE_FRAMES = UINT16_MAX };

static inline mt_record_type mt_record_type_of(uint64_t word)
{
    return (mt_record_type)(word & ((word & 0xf) < MT_RECORD_THREAD ? 0xf : 0xff));
}

static inline bool mt_record_is_call(mt_record_type type)
{
    return type == MT_RECORD_CALL || type == MT_RECORD_POLLS || type == MT_RECORD_CALL_PART;
}

static inline bool mt_record_is_op(mt_record_type type)
{
    return type == MT_RECORD_DONE || type == MT_RECORD_POST || type == MT_RECORD_COMPLETE;
}

static inline size_t mt_op_words(uint64_t first_word)
{
    return first_word >> 4 & 0xf;
}

/* Of any record, known or not; 0 if the word begins none. */
static inline size_t mt_record_words(uint64_t first_word)
{
    mt_record_type type = mt_record_type_of(first_word);
    return !type                     ? 0
           : type == MT_RECORD_CALL  ? MT_CALL_WORDS
           : type == MT_RECORD_POLLS ? MT_POLLS_WORDS
           : mt_record_is_op(type)   ? mt_op_words(first_word)
                                     : (uint16_t)(first_word >> 16);
}

/* A run that has no end holds readings of MPI's clock, which were only counted. */
enum { MT_RUN_OF_REPEATS = 0 };

/* A run of polls changes in place, so it has a check of its own. */
static inline uint64_t mt_polls_check(const uint64_t *words)
{
    return words[1] + words[2] + words[3];
}

/* 56 bits of start and 52 of duration: 166 and 10 days at 5 GHz. */
enum { MT_DURATION_SHIFT = 12 };

/* A site, with its bits as they go into each word of a call. */
typedef union {
    struct {
        uint32_t id;
        uint16_t first_bits, second_bits;
    };
    uint64_t whole;
} mt_site;

static inline mt_site mt_site_of(uint32_t id)
{
    return (mt_site){{id, (uint16_t)((id >> 12) << 4), id & 0xfff}};
}

/* This and mt_op_encode return the sum of the words that they wrote, for the slot's check. */
static inline uint64_t mt_call_encode(uint64_t *words, mt_record_type type, const mt_site *site,
                                      uint64_t start, uint64_t duration)
{
    uint64_t first = (start << 8) + site->first_bits + type;
    uint64_t second = duration << MT_DURATION_SHIFT | site->second_bits;
    words[0] = first;
    words[1] = second;
    return first + second;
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

/* Flags that only a spool has. */
enum {
    MT_OP_INTERRUPTED = 1 << 14,  /* its call began with the thread's latest first CALL_PART */
    MT_OP_ENDED_UNSEEN = 1 << 15, /* on a completion: no recorded call did it */
};

/* Sends and receives take three words, or four with a request, unless `whole`; all else six. */
static inline size_t mt_op_length(mt_record_type type, const mt_op *op, bool whole)
{
    return whole || op->kind > MT_OP_RECEIVE ? MT_OP_MAX_WORDS : type == MT_RECORD_DONE ? 3 : 4;
}

static inline uint64_t mt_op_encode(uint64_t *words, mt_record_type type, const mt_op *op,
                                    size_t count)
{
    bool whole = count == MT_OP_MAX_WORDS;
    uint64_t sum = words[0] = (uint64_t)op->comm << 32 | (uint64_t)op->flags << 16 |
                              (uint64_t)op->kind << 8 | count << 4 | type;
    sum += words[1] = (uint64_t)(uint32_t)op->tag << 32 | (uint32_t)op->peer;
    sum += words[2] =
        (uint64_t)(!whole && op->kind == MT_OP_RECEIVE ? op->bytes_received : op->bytes_sent);
    if (count > 3)
        sum += words[3] = op->request;
    if (whole) {
        sum += words[4] = (uint64_t)op->bytes_received;
        sum += words[5] = (uint64_t)op->sequence;
    }
    return sum;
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
    if (count >= MT_OP_MAX_WORDS) {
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

/* The head of the other records. Those known here fill the rest of their words with mt_reading. */
typedef struct {
    uint8_t type;
    /* Of a sample. Of a visit, 1 if it lies within a visit to the same region. Of a part of a call,
     * 1 if it is the first. Of a stack, its mt_doing. Of a path, its mt_path_source.
     * Of times, 1 if they are the thread's last. */
    uint8_t boundary;
    uint16_t words; /* with the head */
    int32_t thread;
    int64_t time; /* ticks; nanoseconds for a node's sample */
} mt_record_head;

/* Between the head and the readings of all but THREAD, SAMPLE, TIMES and FILE_USE. */
typedef struct {
    int32_t owner, depth;
    uint64_t ticks, mpi_ticks;
} mt_record_span;

/* A thread's time outside MPI is measured in these parts. Samples only share each part out. */
typedef enum {
    MT_TIME_RUNNING,
    MT_TIME_BLOCKED,
    MT_TIME_IO,       /* in calls on files */
    MT_TIME_MEASURED, /* the span is itself exact, and is taken from the running time */
    MT_TIME_KIND_COUNT,
} mt_time_kind;

typedef enum {
    MT_PATH_SAMPLED,
    MT_PATH_FOLLOWED, /* a whole call */
    /* A sample of a call that has no record, so its time is in no other total. `mpi_ticks` says for
     * how long all samples have been at this site. */
    MT_PATH_UNRECORDED,
    MT_PATH_UNRECORDED_NO_SITE,
} mt_path_source;

/* Ticks of a thread's life within the wall time. The rest of it is running time. */
typedef struct {
    uint64_t born;
    uint64_t mpi, tool, paused, io, blocked;
    uint64_t mpi_preempted; /* a part of `mpi` */
} mt_thread_times;

typedef struct {
    uint64_t opens, reads, writes, syncs, bytes_read, bytes_written, ticks, mpi_ticks;
} mt_file_counts;

/* What a file has gained since its record before. The totals are in chunks of their own. */
typedef struct {
    uint64_t path_checksum, start;
    mt_file_counts counts;
} mt_file_use_body;

static inline bool mt_record_has_frame(mt_record_type type)
{
    return type == MT_RECORD_STACK || type == MT_RECORD_PATH;
}

static inline bool mt_record_has_span(mt_record_type type)
{
    return type == MT_RECORD_SITE_COUNTS || type == MT_RECORD_VISIT ||
           type == MT_RECORD_CALL_PART || mt_record_has_frame(type);
}

/* The words before the readings. */
static inline size_t mt_record_fixed_words(mt_record_type type)
{
    size_t body_bytes = mt_record_has_span(type)     ? sizeof(mt_record_span)
                        : type == MT_RECORD_TIMES    ? sizeof(mt_thread_times)
                        : type == MT_RECORD_FILE_USE ? sizeof(mt_file_use_body)
                                                     : 0;
    return (sizeof(mt_record_head) + body_bytes) / 8;
}

enum { MT_READING_WORDS = sizeof(mt_reading) / 8 };

#endif
