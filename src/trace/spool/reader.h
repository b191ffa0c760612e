/* An open spool: its definitions, the totals that the rank folded itself, and where its blocks are.
 * Shared by the files that read spools; others use pack.h. */
#ifndef MT_TRACE_SPOOL_READER_H
#define MT_TRACE_SPOOL_READER_H

#include "base/error.h"
#include "trace/spool/totals.h"

typedef struct {
    uint64_t offset, bytes, checksum; /* of a chunk's body */
} mt_extent;

/* The blocks that went through one slot. They are in time order, whichever threads filled them. */
typedef struct {
    MT_ARRAY(mt_extent) written;
    uint64_t last_written; /* block number */
    uint64_t tool_ticks;
    mt_slot *live;              /* a copy of the slot, cut off after its used words; or NULL */
    uint64_t union_after_start; /* of the spool's union_ticks, those after the live call's start */
    bool live_is_new;           /* its block is neither written nor folded */
} mt_lane;

typedef struct {
    const char *path;
    int file;
    uint64_t size;
    mt_spool_header header;
    bool running;
    double ns_per_tick;
    mt_id_bounds bounds;
    MT_ARRAY(mt_lane) lanes;
    mt_totals totals;
    mt_profile profile;
    uint64_t union_ticks; /* with a thread in MPI, on the timeline */
    uint64_t latest;      /* the last sign of life */
} mt_spool;

/* Close it whether or not opening succeeds. */
mt_status mt_spool_open(mt_spool *spool, const char *path);
void mt_spool_close(mt_spool *spool);

static inline int64_t mt_spool_span_ns(const mt_spool *spool, uint64_t ticks)
{
    double ns = (double)(int64_t)(ticks & INT64_MAX) * spool->ns_per_tick;
    return ns < 0x1p60 ? (int64_t)ns : INT64_C(1) << 60;
}

static inline int64_t mt_spool_time_ns(const mt_spool *spool, uint64_t ticks)
{
    return spool->header.first.node_ns + mt_spool_span_ns(spool, ticks);
}

/* header.c */
mt_status mt_spool_open_header(mt_spool *spool, const char *path);
mt_status mt_spool_read_header(mt_spool *spool);
mt_ending mt_spool_own_ending(const mt_spool *spool);
bool mt_spool_read_at(const mt_spool *spool, void *buffer, size_t bytes, uint64_t offset);
/* Marks the trace as damaged; the first cause is kept as a note. */
void mt_spool_damage(mt_spool *spool, const char *cause);

/* definitions.c. MT_ERR_CORRUPT if the chunk makes no sense. */
mt_status mt_spool_define(mt_spool *spool, mt_chunk_type type, const char *body, size_t bytes);

/* summary.c: completes spool->profile, once every record has been added to the totals. */
mt_status mt_spool_summarize(mt_spool *spool);

/* pending.c */
mt_status mt_spool_list_pending(mt_spool *spool);
bool mt_spool_is_in_call(const mt_spool *spool, const mt_lane *lane);
/* The operations of the lane's unfinished call, or of its last run of polls; returns how many. */
size_t mt_spool_awaited(const mt_spool *spool, const mt_lane *lane, mt_op ops[MT_MAX_AWAITED]);
/* MT_COMM_NONE for a communicator without a definition. */
uint32_t mt_spool_known_comm(const mt_spool *spool, uint32_t comm);

#endif
