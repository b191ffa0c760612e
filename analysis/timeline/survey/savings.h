/* Says how much of each of a rank's stretches was I/O, sleep, preemption or a function that the
 * scenario speeds up. A long stretch has samples enough of its own. A short one is taken to be made
 * up like all those between the same two sites that were about as long. */
#ifndef MT_TIMELINE_SURVEY_SAVINGS_H
#define MT_TIMELINE_SURVEY_SAVINGS_H

#include "base/hash_map.h"
#include "timeline/engine/shuffle_reader.h"
#include "timeline/engine/shuffle_writer.h"
#include "timeline/ranks/kept.h"
#include "timeline/ranks/moment.h"
#include "timeline/ranks/sample.h"
#include "timeline/ranks/span.h"
#include "timeline/replay/work.h"

/* Some samples' time, and the parts of it that could be saved. */
typedef struct {
    double all_ns, ns[MT_SAVING_COUNT];
} mt_make_up;

typedef struct {
    struct {
        int32_t stretch, magnitude; /* -1 for any length */
    } key;
    mt_make_up samples;
} mt_like_stretches;

typedef struct {
    /* The caller sets these, and zeroes the rest. */
    int32_t rank;
    int64_t period_ns; /* of the samples */
    const double *frame_speeds;
    const mt_kept *kept;
    const mt_node_clock *clock;
    mt_shuffle_writer *out;

    mt_make_up samples; /* of the span at hand */
    MT_HASH_MAP(mt_like_stretches) likes;
    bool has_shared;                   /* something of the short stretches' can be saved */
    MT_ARRAY(mt_stretch_total) totals; /* by stretch, with the rank's own sites */
} mt_savings;

/* A sample outside MPI, of the span that is taken next. */
void mt_savings_take_sample(mt_savings *savings, const mt_thread_sample *sample);
mt_status mt_savings_take_span(mt_savings *savings, const mt_span *span, int32_t site_before,
                               int64_t work_ns);

/* After all spans. It may read them once more. */
void mt_savings_share_out(mt_savings *savings, mt_shuffle *spans);
void mt_savings_free(mt_savings *savings);

#endif
