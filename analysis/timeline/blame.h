/* The second half of the pass in time order, on the root. It keeps a short history of each rank,
 * since what a call waited for began a little earlier.
 *
 *   blame.c      follows a wait back to its origins
 *   stretches.c  follows a rank's calls, and says what it was computing
 *   tally.c      keeps the sums of waits within bounds, and lists them
 *   path.c       walks the critical path back from the end
 */
#ifndef MT_TIMELINE_BLAME_H
#define MT_TIMELINE_BLAME_H

#include "timeline/outcome.h"
#include "timeline/ring.h"

enum {
    MT_RECENT_SPANS = 64,
    MT_KEPT_SPANS = 2 * MT_RECENT_SPANS, /* so that they can be retired many at a time */
    MT_OLD_STRETCHES = 16,
    MT_RECENT_WAITS = 16,
};

/* A compute stretch, by the rank's own rows of sites and regions. */
typedef struct {
    int32_t rank, site_before, site_after, region;
} mt_origin;

typedef struct {
    int64_t start_ns, end_ns, compute_ns; /* on the node's clock */
    mt_origin origin;
} mt_stretch;

/* The part of a wait that has one origin. */
typedef struct {
    int64_t end_ns, wait_ns;
    mt_origin origin;
    int32_t awaited_rank;
} mt_wait_part;

/* The end of a call that depended on another rank, and how long this one had waited until then. */
typedef struct {
    int64_t time_ns, waited_ns;
} mt_meeting;

typedef struct {
    int32_t rank;
    const mt_node_clock *clock;
    mt_inbox spans;
    int64_t waited_ns;
    int64_t *wait_bins_ns; /* of its lane */
    MT_RING(mt_wait_part) parts;
    mt_meeting met_all, meetings[MT_MEETING_SLOTS];
    size_t wait_count, span_count, old_count;
    size_t first_unretired; /* of the spans */
    mt_interval waits[MT_RECENT_WAITS];
    mt_span recent[MT_KEPT_SPANS];
    mt_stretch old[MT_OLD_STRETCHES]; /* the retired ones that no later one is as long as */
} mt_history;

/* Sums by key, whose `a` and `b` name the cause. */
typedef struct {
    mt_ledger ledger;
    size_t limit;
} mt_tally;

typedef struct {
    int64_t minus_time_ns;
    int32_t rank, cause_rank;
} mt_jump;

typedef struct {
    mt_merge *merge;
    mt_history *histories;
    size_t most_parts;
    mt_tally waits, origins;
    int64_t wait_ns; /* of all ranks */
    int64_t bin;     /* the one that the last wait ended in */
    mt_mail jumps;   /* every wait, latest first, for the critical path */
    mt_outbox jumps_out;
} mt_blame;

/* Takes a zeroed blame. Close it also on failure, or if it was never opened. */
mt_status mt_blame_open(mt_blame *blame, mt_merge *merge);
mt_status mt_blame_take(mt_blame *blame, const mt_outcome *outcomes, size_t count);

/* Fills in the result's waits, origins and critical path, and posts the path's segments. */
mt_status mt_blame_finish(mt_blame *blame, mt_outbox *segments);
void mt_blame_close(mt_blame *blame);

void mt_history_start_spans(mt_history *history, mt_merge *merge);

/* The site of the call that ends at that moment, or -1. */
int32_t mt_history_site(mt_history *history, int64_t end);

/* The stretch that takes up most of the given time before a call's start. */
mt_origin mt_history_origin(mt_history *history, int64_t start, int64_t window_ns);

/* Sums the smaller half of the rows without their cause. */
mt_status mt_tally_lump(mt_tally *tally);

/* Fills in the result's waits and origins. */
mt_status mt_tally_list(const mt_blame *blame);

/* Posts the segments of the path that ends on that rank, and fills in the result's drawing. */
mt_status mt_path_walk(mt_blame *blame, mt_outbox *segments, int32_t last_rank);

#endif
