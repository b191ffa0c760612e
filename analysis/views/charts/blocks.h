/* Calls, visits or samples as blocks on a timeline, in a bounded number however many there are. */
#ifndef MT_VIEWS_CHARTS_BLOCKS_H
#define MT_VIEWS_CHARTS_BLOCKS_H

#include "base/rows.h"

enum { MT_MAX_LANE_THREADS = 8 /* of a rank */, MT_BLOCK_UNFINISHED = -1 /* as a count */ };

/* One of them, or several neighbours. */
typedef struct {
    int64_t start_ns, end_ns, inside_ns, count;
    int64_t row; /* in its stream, if it is one; else -1 */
    /* Of the longest. */
    int64_t longest_ns;
    int32_t what; /* the rank's site, region or frame; once it is named, a row of the labels */
    int32_t state;
} mt_block;

typedef MT_ARRAY(mt_block) mt_blocks;

/* Those of one kind, for a rank's threads. Begin with the first two members. */
typedef struct {
    size_t most;
    int64_t span_ns;       /* that they lie in */
    int64_t resolution_ns; /* those within this span may share a block */
    size_t count;
    mt_blocks threads[MT_MAX_LANE_THREADS];
} mt_track;

/* A thread's blocks come in time order. One that is longer than the resolution stays exact. */
mt_status mt_track_add(mt_track *track, size_t thread, mt_block block);
void mt_track_free(mt_track *track);

#endif
