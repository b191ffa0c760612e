/* An open spool: its definitions, the totals that the rank folded itself, and where its blocks are.
 * Shared by the files that read spools; others use pack.h. */
#ifndef MT_TRACE_SPOOL_SPOOL_H
#define MT_TRACE_SPOOL_SPOOL_H

#include "base/error.h"
#include "trace/spool/member.h"
#include "trace/spool/slot.h"
#include "trace/spool/totals.h"

typedef struct {
    uint64_t offset, bytes, checksum; /* of a chunk's body */
} mt_extent;

typedef struct {
    uint64_t number;
    mt_extent extent;
} mt_excerpt;

/* The blocks that went through one slot. They are in time order, whichever threads filled them. */
typedef struct {
    MT_ARRAY(mt_extent) written;
    MT_ARRAY(mt_excerpt) excerpts; /* copies of folded blocks, in order */
    uint64_t tool_ticks;
    mt_slot *live;           /* a checked copy of the slot; or NULL */
    size_t used;             /* of its words */
    int32_t thread;          /* whose it is; -1 if it is free */
    uint64_t union_at_start; /* the spool's union_ticks when the live call began */
    bool live_is_new;        /* its block is neither written nor folded */
    bool live_is_lost;       /* and damaged */
} mt_lane;

typedef struct {
    const char *path;
    int file;
    mt_member member;
    uint64_t size;
    mt_spool_header header; /* as of the present format, but for its version */
    uint64_t end;           /* header.end */
    bool running;
    bool is_thinned;
    uint32_t most_channels; /* that a slot has counted, if it is thinned */
    double ns_per_tick;
    mt_id_bounds bounds;
    MT_ARRAY(mt_lane) lanes;
    mt_totals totals;
    mt_profile profile;
    uint64_t union_ticks; /* with a thread in MPI, on the timeline */
    uint64_t latest;      /* the last sign of life */
} mt_spool;

static inline int64_t mt_spool_span_ns(const mt_spool *spool, uint64_t ticks)
{
    double ns = (double)(int64_t)(ticks & INT64_MAX) * spool->ns_per_tick;
    return ns < 0x1p60 ? (int64_t)ns : INT64_C(1) << 60;
}

static inline int64_t mt_spool_time_ns(const mt_spool *spool, uint64_t ticks)
{
    return spool->header.first.node_ns + mt_spool_span_ns(spool, ticks);
}

/* Where the wall time ends, once every record has been seen. */
static inline uint64_t mt_spool_wall_end(const mt_spool *spool)
{
    return spool->end ? spool->end : spool->latest;
}

/* Whether the rank sampled its threads. */
static inline bool mt_spool_has_stacks(const mt_spool *spool)
{
    return spool->profile.frames.rows;
}

/* MT_NO_FRAME for a frame without a definition. */
static inline int32_t mt_spool_known_frame(const mt_spool *spool, int32_t frame)
{
    return frame >= 0 && (size_t)frame < spool->profile.frames.count ? frame : MT_NO_FRAME;
}

static inline bool mt_spool_ends_paused(const mt_spool *spool)
{
    return mt_pauses_is_paused(mt_checked_get(&spool->header.pauses));
}

bool mt_spool_read_at(const mt_spool *spool, void *buffer, size_t bytes, uint64_t offset);

/* Marks the trace as damaged; the first cause is kept as a note. */
void mt_spool_damage(mt_spool *spool, const char *cause);

/* MT_COMM_NONE for a communicator without a definition. */
uint32_t mt_spool_known_comm(const mt_spool *spool, uint32_t comm);

void mt_spool_close(mt_spool *spool);

#endif
