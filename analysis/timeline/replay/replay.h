/* The run with something changed, in several variants at once. Each rank has a shift in each: how
 * much later than in the real run it gets where it is. A change to a stretch or a transfer adds to
 * that, and a call that needs others ends as long after the last of them as it really did. So with
 * nothing changed every shift stays 0. Calls are replayed in the order of their real ends. Each
 * kept part of a thinned run begins anew, and its shifts count as often as its time does. */
#ifndef MT_TIMELINE_REPLAY_REPLAY_H
#define MT_TIMELINE_REPLAY_REPLAY_H

#include "timeline/engine/shuffle.h"
#include "timeline/ranks/ranks.h"
#include "timeline/replay/variants.h"

typedef struct {
    double latency_ns, bandwidth_ns;
    double messages, bytes;
} mt_site_transfers;

/* What some ranks' shifts came to in one kept part of a thinned run. */
typedef struct {
    mt_variants sums;
    int32_t ranks;
} mt_part_shifts;

typedef struct {
    const mt_ranks *ranks;
    mt_scenario scenario;
    struct mt_replayed_rank *replayed;
    size_t most_shifts;
    MT_ARRAY(mt_site_transfers) transfers; /* by the job's site, from -1 */
    mt_part_shifts *parts;
    bool is_short_of_memory;
} mt_replay;

/* Takes a zeroed replay, and the shuffles of mt_span, mt_saving and mt_stretch_total. Close it also
 * on failure, or if it was never opened. */
mt_status mt_replay_open(mt_replay *replay, const mt_ranks *ranks, mt_shuffle *spans,
                         mt_shuffle *savings, mt_shuffle *stretches);
void mt_replay_close(mt_replay *replay);

/* The shifts at the start of the rank's call that really started at that moment. Good until the
 * replay is next used. */
const mt_variants *mt_replay_shifts(mt_replay *replay, int32_t rank, int64_t start);

/* What the rank's call that really ended at that moment moved. */
int64_t mt_replay_call_bytes(mt_replay *replay, int32_t rank, int64_t end);

/* What a call needed of others. */
typedef struct {
    int64_t end;         /* a moment */
    int64_t ready_ns;    /* when it had all that, or began; in job time */
    int64_t wait_ns;     /* up to then */
    mt_variants needed;  /* when it has it in the variants */
    double last_byte_ns; /* when its messages have come at the scenario's bandwidth; else 0 */
    bool is_collective;
} mt_replayed_call;

/* A larger message is announced, and sent once its receiver has answered. */
enum { MT_EAGER_BYTES = 64 << 10 };

/* Makes the call need a message that sets out at sent_ns in the scenario, for a receive that is
 * posted at posted_ns there. The receiver's link takes one at a time. */
void mt_replay_deliver(mt_replay *replay, int32_t receiver, double sent_ns, double posted_ns,
                       int64_t bytes, mt_replayed_call *call);

void mt_replay_call(mt_replay *replay, int32_t rank, const mt_replayed_call *call);

/* Replays the rest. Gives when the last rank ends, or enters a call that never returns. */
mt_status mt_replay_finish(mt_replay *replay, mt_variants *ends);

#endif
