/* Splits the time that a call did not wait by what it was for. */
#ifndef MT_TIMELINE_REPLAY_TRANSFER_H
#define MT_TIMELINE_REPLAY_TRANSFER_H

#include <sys/param.h>

#include "timeline/ranks/span.h"

/* At about this size a message's start-up and its bytes take equally long, in shared memory and on
 * clusters' networks alike. */
enum { MT_HALF_BANDWIDTH_BYTES = 16384 };

/* A trace says how long ranks were preempted in MPI, but not in which calls. */
typedef struct {
    double share;        /* of the rank's own time in calls */
    double unclaimed_ns; /* by which its own and others' preemption can still have delayed it */
} mt_preemption;

typedef struct {
    double preempted_ns, file_ns, latency_ns, bandwidth_ns;
} mt_transfer;

/* A call that lasts longer than its data can explain is taken to have been held up by preemption,
 * for as long as there was any. */
static inline mt_transfer mt_transfer_split(const mt_span *span, double ns,
                                            mt_preemption *preemption)
{
    mt_transfer parts = {0};
    if (preemption->unclaimed_ns > 0 || preemption->share > 0) {
        double unexplained_ns =
            MIN(ns - (double)mt_span_plausible_ns(span), preemption->unclaimed_ns);
        parts.preempted_ns = MAX(ns * preemption->share, unexplained_ns);
        preemption->unclaimed_ns -= parts.preempted_ns;
        ns -= parts.preempted_ns;
    }
    if (span->flags & MT_SPAN_FILE) {
        parts.file_ns = ns;
    } else if (span->messages || span->flags & MT_SPAN_POSTS) {
        double bytes = (double)span->bytes;
        parts.bandwidth_ns =
            ns * bytes / (bytes + (double)MAX(span->messages, 1) * MT_HALF_BANDWIDTH_BYTES);
        parts.latency_ns = ns - parts.bandwidth_ns;
    }
    return parts;
}

#endif
