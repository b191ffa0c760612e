/* The one pass over the whole job in time order. It keeps a short history of each rank, since what
 * a call waited for began a little earlier.
 *
 *   sweep.c        takes each call's links, finds its waits and replays it on an ideal network
 *   collectives.c  says whom a member of a collective needed
 *   stretches.c    follows a rank's calls, and says what it was computing
 *   blame.c        follows a wait back to its origins, and adds them up
 *   path.c         walks the critical path back from the end
 *
 * Times are job time unless they are moments or say otherwise. */
#ifndef MT_TIMELINE_SWEEP_H
#define MT_TIMELINE_SWEEP_H

#include "model/timeline/merge.h"

enum {
    MT_RECENT_SPANS = 64,
    MT_KEPT_SPANS = 2 * MT_RECENT_SPANS, /* so that they can be retired many at a time */
    MT_OLD_STRETCHES = 16,
    MT_RECENT_WAITS = 16,
    MT_MEETING_SLOTS = 32,
};

/* The latest rows of a series. It grows to a power of two, and then the oldest are overwritten. */
#define MT_RING(type)                                                                              \
    struct {                                                                                       \
        type *rows;                                                                                \
        size_t count, capacity;                                                                    \
    }
#define mt_ring_kept(ring) MIN((ring)->count, (ring)->capacity)
#define mt_ring_back(ring, age)                                                                    \
    (&(ring)->rows[((ring)->count - 1 - (age)) & ((ring)->capacity - 1)])

/* There are more rings than the processor can follow by itself. */
#define mt_ring_prefetch(ring)                                                                     \
    __builtin_prefetch(&(ring)->rows[((ring)->count + 4) & ((ring)->capacity - 1)], 1)

/* Makes mt_ring_back(ring, 0) a new row. False if memory is short. */
#define mt_ring_push(ring, limit)                                                                  \
    (((ring)->count != (ring)->capacity || (ring)->capacity >= (limit) ||                          \
      mt_ring_grow(&(ring)->rows, &(ring)->capacity, sizeof *(ring)->rows)) &&                     \
     ++(ring)->count)
bool mt_ring_grow(void *rows_pointer, size_t *capacity, size_t row_size);

/* A compute stretch, by the rank's own rows of sites and regions. */
typedef struct {
    int32_t rank, site_before, site_after, region;
} mt_origin;

typedef struct {
    int64_t start_ns, end_ns, compute_ns; /* on the node's clock */
    mt_origin origin;
} mt_stretch;

/* The start of a call that another one needed. */
typedef struct {
    int32_t rank; /* -1 if there is none */
    int64_t time_ns, moment;
} mt_cause;

/* The part of a wait that has one origin. */
typedef struct {
    int64_t end_ns, wait_ns;
    mt_origin origin;
    int32_t awaited_rank;
} mt_wait_part;

typedef struct {
    int64_t start_ns, end_ns;
    int64_t wait_ns; /* less than the interval if the rank computed between polls */
} mt_interval;

/* The end of a call that depended on another rank, and how long this one had waited until then. */
typedef struct {
    int64_t time_ns, waited_ns;
} mt_meeting;

/* On the ideal network a call starts at the rank's compute time so far plus its lag. */
typedef struct {
    int64_t since; /* a moment */
    int64_t lag_ns;
} mt_lag;

/* The call whose links are being read. */
typedef struct {
    int64_t end; /* a moment, or MT_NO_MOMENT */
    bool is_known, was_deferred, meets_all;
    int32_t site;
    uint32_t met_slots;
    int64_t start_ns, end_ns, compute_ns;
    mt_interval polls;
    mt_cause data, receiver; /* the latest sender or member, and the latest receiver */
    mt_wait_kind data_kind;
    int64_t ideal_end_ns;
    bool ideal_is_guess;
} mt_open_call;

typedef struct {
    int32_t rank;
    const mt_node_clock *clock;
    mt_inbox links, spans;
    const mt_link *link; /* the next */
    mt_open_call call;
    int64_t waited_ns;
    int64_t *wait_bins_ns; /* of its lane */
    MT_RING(mt_lag) lags;
    MT_RING(mt_wait_part) parts;
    mt_meeting met_all, meetings[MT_MEETING_SLOTS];
    size_t wait_count, span_count, old_count;
    size_t first_unretired; /* of the spans */
    mt_interval waits[MT_RECENT_WAITS];
    mt_span recent[MT_KEPT_SPANS];
    mt_stretch old[MT_OLD_STRETCHES]; /* the retired ones that no later one is as long as */
} mt_track;

/* Sums by key. Past a limit, the smaller half is lumped together. */
typedef struct {
    mt_ledger ledger;
    size_t limit;
} mt_tally;

typedef struct {
    mt_merge *merge;
    mt_track *tracks;
    size_t most_lags, most_parts;
    int64_t slack_ns; /* how far the clocks may put an effect before its cause */
    mt_ledger collectives;
    size_t collective_limit;
    int64_t collective_serial;
    mt_tally waits, origins;
    int64_t bin;   /* the one that the last wait ended in */
    mt_mail jumps; /* every wait, latest first, for the critical path */
    mt_outbox jumps_out;
} mt_sweep;

typedef struct {
    int64_t minus_time_ns;
    int32_t rank, cause_rank;
} mt_jump;

/* Ranks that share a slot are taken to have been met whenever one of them was. */
static inline unsigned mt_meeting_slot(int32_t rank)
{
    return (uint32_t)rank % MT_MEETING_SLOTS ^
           ((uint32_t)rank / MT_MEETING_SLOTS * 2654435761U) >> 27;
}

/* What a member of a collective needed before it could leave. */
typedef struct {
    mt_cause cause;
    int64_t ideal_ns;
    bool ideal_is_guess;
    bool is_optional; /* it may have left without, as a sender may without its receiver */
    bool meets_all;
} mt_need;

mt_status mt_collective_enter(mt_sweep *sweep, const mt_link *link, const mt_cause *entry,
                              int64_t ideal_ns);

/* If `may_defer` and someone is missing whom the member needs, does nothing and returns false. */
bool mt_collective_leave(mt_sweep *sweep, const mt_link *link, int32_t rank, bool may_defer,
                         mt_need *need);
void mt_collectives_free(mt_sweep *sweep);

void mt_track_start_spans(mt_track *track, mt_merge *merge);

/* The call that ends at that moment, or NULL. Good until the track is asked again. */
const mt_span *mt_track_span(mt_track *track, int64_t end);

/* The stretch that takes up most of the given time before a call's start. */
mt_origin mt_track_origin(mt_track *track, int64_t start, int64_t window_ns);

/* Counts the wait, but for what another thread of the rank has already waited in that time. */
mt_status mt_blame_wait(mt_sweep *sweep, mt_track *track, mt_interval wait, mt_wait_kind kind,
                        int32_t site, const mt_cause *cause);

/* Fills in the result's waits and origins. */
mt_status mt_blame_finish(mt_sweep *sweep);

/* Posts the segments of the path that ends on that rank, and fills in the result's drawing. */
mt_status mt_path_walk(mt_sweep *sweep, mt_outbox *segments, int32_t last_rank);

#endif
