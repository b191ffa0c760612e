/* Follows a rank's calls, and says what it was computing a little earlier. */
#ifndef MT_TIMELINE_BLAME_HISTORY_H
#define MT_TIMELINE_BLAME_HISTORY_H

#include "timeline/blame/origin.h"
#include "timeline/engine/shuffle_reader.h"
#include "timeline/ranks/span.h"

enum {
    MT_RECENT_SPANS = 64,
    MT_KEPT_SPANS = 2 * MT_RECENT_SPANS, /* so that they can be retired many at a time */
    MT_OLD_STRETCHES = 16,
};

typedef struct {
    int64_t start_ns, end_ns, compute_ns; /* on the node's clock */
    mt_origin origin;
} mt_stretch;

/* mt_shuffle_reader_close(&history.spans) ends it. */
typedef struct {
    int32_t rank;
    int64_t start_ns;
    mt_shuffle_reader spans;
    size_t span_count, old_count;
    size_t first_unretired; /* of the spans */
    mt_span recent[MT_KEPT_SPANS];
    mt_stretch old[MT_OLD_STRETCHES]; /* the retired ones that no later one is as long as */
} mt_history;

/* Takes a zeroed history, and the rank's start on its node's clock. */
void mt_history_open(mt_history *history, mt_shuffle *spans, int32_t rank, int64_t start_ns);

/* The call that ends at that moment, or NULL. */
const mt_span *mt_history_call(mt_history *history, int64_t end);

/* What the rank did in the given time before a call's start. Time before its recent calls counts as
 * compute. */
typedef struct {
    int64_t compute_ns;
    int64_t plausible_ns; /* for its calls */
    int32_t call_frame;   /* of the longest of those */
} mt_lead_up;

mt_lead_up mt_history_lead_up(mt_history *history, int64_t start, int64_t window_ns);

/* The stretch that takes up most of the given time before a call's start. */
mt_origin mt_history_origin(mt_history *history, int64_t start, int64_t window_ns);

#endif
