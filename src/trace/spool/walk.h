/* Goes through all records of a spool in time order, adding them to its totals. Where a block is
 * lost the timeline ends, since later messages would be paired wrongly; the totals go on.
 *
 * The way of a call or an operation is inline, from the cursor to the packer's rows, so that the
 * record stays in registers. */
#ifndef MT_TRACE_SPOOL_WALK_H
#define MT_TRACE_SPOOL_WALK_H

#include "base/heap.h"
#include "trace/spool/adding.h"
#include "trace/spool/excerpt.h"
#include "trace/spool/spool.h"

typedef struct {
    mt_lane *lane;
    size_t next_block;
    mt_block_head *buffer;
    mt_cursor cursor;
    uint64_t time; /* of the lane's latest call, or change of thread */

    /* Where the timeline is thinned. The walk sets the last, and its user clears it. */
    size_t next_excerpt;
    uint64_t number;                /* of the block */
    const mt_excerpt_head *excerpt; /* if the block is one, and so in the totals already */
    bool is_unwritten;              /* it is an excerpt, or still in its slot */
    bool follows_gap;
} mt_walker;

typedef struct {
    mt_spool *spool;
    mt_walker *walkers;
    mt_heap heap;        /* the walkers that may have a record, by time */
    mt_walker *first;    /* the earliest of them, or NULL */
    uint64_t rival_time; /* the earliest of all but the first */
    MT_ARRAY(mt_lane *)
    in_call; /* lanes whose slot shows a call that is not reached yet, latest first */
    uint64_t next_call_start; /* the earliest of those */
    uint64_t timeline_end;
    uint64_t covered;   /* the union of MPI time is known up to here */
    uint64_t polls_end; /* of the latest run of polls */
} mt_walk;

/* End it whether or not starting succeeds, and give the end the status so far. */
mt_status mt_walk_start(mt_walk *walk, mt_spool *spool);
mt_status mt_walk_end(mt_walk *walk, mt_status status);

/* Gives the first walker its next block, or drops it. */
void mt_walk_load(mt_walk *walk);
void mt_walk_reorder(mt_walk *walk);

/* Notes the union at the start of each unfinished call before `to`; it is about to gain from..to.
 */
void mt_walk_pass_calls(mt_walk *walk, uint64_t from, uint64_t to);

/* A run of polls counts as if they came without gaps, which is exact unless threads overlap. */
static inline void mt_walk_cover(mt_walk *walk, const mt_record *call)
{
    mt_spool *spool = walk->spool;
    if (call->end > spool->latest)
        spool->latest = call->end;
    if (call->start >= spool->totals.window_start)
        return;
    uint64_t from = call->start > walk->covered ? call->start : walk->covered;
    uint64_t to = call->start + call->ticks;
    if (spool->end && to > spool->end)
        to = spool->end;
    if (call->start < walk->polls_end || (call->polls > 1 && call->start < walk->covered))
        spool->profile.info.mpi_time_estimated = 1;
    if (call->polls > 1 && call->end > walk->polls_end)
        walk->polls_end = call->end;
    if (to > from) {
        if (to > walk->next_call_start)
            mt_walk_pass_calls(walk, from, to);
        spool->union_ticks += to - from;
        walk->covered = to;
    }
}

/* The type of the record to take next; false at the end. */
static inline bool mt_walk_peek(mt_walk *walk, mt_record_type *type)
{
    for (; walk->first; mt_walk_load(walk))
        if (mt_cursor_peek(&walk->first->cursor, type))
            return true;
    return false;
}

/* Returns whether it gave a record: one that is sound, has its turn and is on the timeline. A call
 * comes before its operations. */
static inline bool mt_walk_take(mt_walk *walk, mt_record_type type, mt_record *record)
{
    mt_walker *at = walk->first;
    const uint64_t *words = at->cursor.next;
    if (!mt_cursor_take(&at->cursor, type, record))
        return false;
    if (mt_record_is_call(type) || type == MT_RECORD_THREAD) {
        at->time = record->start;
        if (record->start > walk->rival_time) {
            at->cursor.next = words;
            mt_walk_reorder(walk);
            return false;
        }
    }
    if (at->excerpt)
        return at->time < walk->timeline_end;
    mt_totals_add(&walk->spool->totals, record);
    if (mt_record_is_call(type))
        mt_walk_cover(walk, record);
    return at->time < walk->timeline_end;
}

#endif
