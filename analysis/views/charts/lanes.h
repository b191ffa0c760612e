/* What the rank traces add to the timeline: each thread's calls, and its outermost regions. */
#ifndef MT_VIEWS_CHARTS_LANES_H
#define MT_VIEWS_CHARTS_LANES_H

#include "base/pool.h"
#include "model/job.h"

enum { MT_MAX_LANE_THREADS = 8 /* of a rank */, MT_BLOCK_UNFINISHED = -1 /* as a count */ };

/* One call or visit, or several neighbours. */
typedef struct {
    int64_t start_ns, end_ns, inside_ns, count;
    int64_t longest_ns;
    int32_t label; /* the longest one's */
} mt_block;

typedef MT_ARRAY(mt_block) mt_blocks;

typedef struct {
    int32_t rank, thread;
    int64_t start_ns, end_ns;
    mt_blocks calls, visits;
} mt_thread_lane;

typedef struct {
    const char *name; /* of a function or a region */
    int32_t site;     /* MT_ABSENT for a region */
} mt_block_label;

typedef struct {
    MT_ARRAY(mt_thread_lane) list;
    MT_ARRAY(mt_block_label) labels;
    int64_t resolution_ns; /* calls within this span may share a block */
    bool hides_threads;
    mt_text_pool *texts;
} mt_thread_lanes;

/* Makes about that many blocks at most. If it fails, the error's text tells a reader why there are
 * no lanes. Free them either way. */
mt_status mt_thread_lanes_make(const mt_job *job, int64_t most_calls, int64_t most_visits,
                               mt_thread_lanes *lanes);
void mt_thread_lanes_free(mt_thread_lanes *lanes);

#endif
