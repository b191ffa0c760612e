/* Streams a rank's calls into spans, and keeps the latest in a window for their operations. */
#ifndef MT_TIMELINE_SCAN_CALLS_H
#define MT_TIMELINE_SCAN_CALLS_H

#include <sys/param.h>

#include "base/hash_map.h"
#include "base/heap.h"
#include "timeline/engine/shuffle_writer.h"
#include "timeline/ranks/ranks.h"
#include "timeline/ranks/span.h"
#include "timeline/scan/regions.h"
#include "timeline/scan/stacks.h"
#include "trace/rank_file.h"

enum { MT_SCAN_BATCH_ROWS = 256, MT_CALL_WINDOW_ROWS = 4096 };

typedef struct {
    int64_t start, end; /* moments */
    int64_t compute_ns, blocked_ns;
    int32_t site, thread;
    bool has_span;
    mt_span *span; /* while its operations can still be added to it; else NULL */
} mt_timed_call;

typedef struct {
    int64_t calls;
    int64_t end_ns; /* of its last call */
    bool polled;    /* that was a fruitless poll, the last of these: */
    int64_t polls_start_ns, polls_end_ns, polls_busy_ns;
} mt_calling_thread;

typedef struct {
    struct {
        int32_t site_before, site_after;
    } key;
    int32_t number; /* from 1 */
} mt_numbered_stretch;

/* The first member of an operation whose completing call is still to be read. `call` is NULL if
 * that never comes. */
typedef struct mt_open_operation {
    void (*complete)(struct mt_open_operation *operation, const mt_timed_call *call);
} mt_open_operation;

typedef struct {
    /* The caller sets these, and zeroes the rest. */
    int32_t rank;
    mt_rank_facts *facts;
    mt_file *file;
    const mt_profile *profile;
    mt_shuffle_writer *spans, *dependencies, *gaps;
    mt_call_paths paths;

    uint8_t *site_traits;
    mt_calling_thread *threads;
    bool is_threaded;
    mt_region_finder *regions;
    mt_reader *reader;
    bool ended;
    int64_t count; /* read so far */
    int64_t last_start_ns, last_moment;
    int64_t busy_until_ns; /* the latest end of a call */
    int32_t last_site;     /* of a span */
    MT_HASH_MAP(mt_numbered_stretch) stretches;
    mt_numbered_stretch *latest_stretches; /* by the site after, from -1 */
    size_t next_gap;                       /* of the profile's */
    int64_t next_gap_ns;                   /* its start */
    mt_timed_call *window;                 /* call i is at i % MT_CALL_WINDOW_ROWS */
    mt_heap open_operations;               /* by the call that completes them */
} mt_calls;

/* Free them also on failure. */
mt_status mt_calls_open(mt_calls *calls, mt_scratch *scratch);

/* Reads on until that row is in the window, or to the end. */
mt_status mt_calls_read_through(mt_calls *calls, int64_t row);

/* NULL if that row is not in the window. */
static inline const mt_timed_call *mt_calls_find(const mt_calls *calls, int64_t row)
{
    if (row < 0 || row >= calls->count || row < calls->count - MT_CALL_WINDOW_ROWS)
        return NULL;
    return &calls->window[row & (MT_CALL_WINDOW_ROWS - 1)];
}

/* For a mt_dependency. */
static inline int64_t mt_call_compute_ns(const mt_timed_call *call)
{
    return call->has_span ? call->compute_ns : -1;
}

/* Notes that the call completed an operation. */
static inline void mt_call_count_message(const mt_timed_call *call, int64_t bytes)
{
    mt_span *span = call->span;
    if (!span)
        return;
    span->messages += span->messages < MT_MAX_SPAN_MESSAGES;
    span->bytes = MIN(span->bytes + MIN(MAX(bytes, 0), MT_MAX_NODE_NS), MT_MAX_NODE_NS);
}

/* A blocking call that callbacks interrupted is in pieces. The first posts its operations, at
 * `start`, and the last completes them. */
static inline bool mt_call_resumes(const mt_timed_call *last, int32_t posting_site, int64_t start)
{
    return last->site == posting_site && last->start != start;
}

/* Makes the earlier pieces count as part of the last, like polls before it. Returns `joined`. */
const mt_timed_call *mt_calls_join(const mt_calls *calls, int64_t start, int64_t compute_ns,
                                   const mt_timed_call *last, mt_timed_call *joined);

/* Completes the operation when that row is read. False if memory is short. */
static inline bool mt_calls_await(mt_calls *calls, int64_t row, mt_open_operation *operation)
{
    return mt_heap_push(&calls->open_operations, (mt_heap_entry){row, 0, operation});
}

/* Completes the operations that are still open, also after a failure. */
void mt_calls_give_up_awaiting(mt_calls *calls);

/* Ends the timeline with a span from start_ns to the rank's end. */
void mt_calls_close(mt_calls *calls, int32_t site, int64_t start_ns);

/* The one that made most calls. */
int32_t mt_calls_main_thread(const mt_calls *calls);

/* Tells whether the regions were named rightly. Takes calls that were never opened. */
mt_status mt_calls_free(mt_calls *calls);

#endif
