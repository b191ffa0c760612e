/* What a call needed of other ranks before it could end. */
#ifndef MT_TIMELINE_WAITS_NEED_H
#define MT_TIMELINE_WAITS_NEED_H

#include "timeline/replay/ideal.h"
#include "timeline/replay/variants.h"

/* The start of a call that another one needed. */
typedef struct {
    int32_t rank; /* -1 if there is none */
    int64_t time_ns, moment;
} mt_cause;
#define MT_NO_CAUSE                                                                                \
    {                                                                                              \
        -1, INT64_MIN, 0                                                                           \
    }

/* The latest start among some calls, in the real run and in the replays. */
typedef struct {
    mt_cause cause;
    int64_t ideal_ns;
    mt_variants replayed;
} mt_arrival;
#define MT_NO_ARRIVAL                                                                              \
    {                                                                                              \
        MT_NO_CAUSE, .ideal_ns = INT64_MIN                                                         \
    }

static inline void mt_arrival_include(mt_arrival *latest, const mt_arrival *other)
{
    if (other->cause.time_ns > latest->cause.time_ns)
        latest->cause = other->cause;
    latest->ideal_ns = MAX(latest->ideal_ns, other->ideal_ns);
    mt_variants_include(&latest->replayed, &other->replayed, 0);
}

typedef struct {
    mt_arrival latest;
    bool is_optional; /* it may have ended without, as a send may without its receiver */
    bool is_guess;    /* good enough for the replay, but not to name a cause */
    bool meets_all;
    uint32_t met_slots; /* beside that of the latest */
} mt_need;

#endif
