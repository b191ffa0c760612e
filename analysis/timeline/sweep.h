/* The first half of the pass in time order.
 *
 *   sweep.c        takes each call's links, finds its waits and replays it on an ideal network
 *   collectives.c  says whom a member of a collective needed
 */
#ifndef MT_TIMELINE_SWEEP_H
#define MT_TIMELINE_SWEEP_H

#include "timeline/outcome.h"

/* The start of a call that another one needed. */
typedef struct {
    int32_t rank; /* -1 if there is none */
    int64_t time_ns, moment;
} mt_cause;

typedef struct {
    int64_t ideal_ns;
    int64_t is_estimated;
} mt_replay;

typedef struct {
    mt_merge *merge;
    struct mt_track *tracks;
    mt_heap turns;
    size_t most_lags;
    int64_t slack_ns; /* how far the clocks may put an effect before its cause */
    mt_ledger collectives;
    size_t collective_limit;
    int64_t collective_serial;
    mt_outcome *out;
    bool ideal_is_estimated;
} mt_sweep;

/* Takes a zeroed sweep. Close it also on failure, or if it was never opened. */
mt_status mt_sweep_open(mt_sweep *sweep, mt_merge *merge);

/* Gives the next outcomes in the order of their ends, and none once it is through. `capacity` is at
 * least 2. */
mt_status mt_sweep_on(mt_sweep *sweep, mt_outcome *outcomes, size_t capacity, size_t *count);

/* Once it is through. */
mt_replay mt_sweep_replay(const mt_sweep *sweep);
void mt_sweep_close(mt_sweep *sweep);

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

#endif
