/* Finds the one-sided calls that waited for their target to enter MPI, as they must where the
 * library makes no progress by itself. The trace does not say whether it does. So this is inferred
 * from a call that lasts far longer than its data needs, and ends after the target has come in from
 * a long compute stretch. */
#ifndef MT_TIMELINE_WAITS_TARGETS_H
#define MT_TIMELINE_WAITS_TARGETS_H

#include "timeline/engine/shuffle.h"
#include "timeline/ranks/ranks.h"

/* What a call may take without having waited: this, and a nanosecond for each byte. */
enum { MT_ONE_SIDED_LATENCY_NS = 10000 };

/* A call that took longer, addressed to each target that it may have needed. Read by sender. */
typedef struct {
    int64_t end;                   /* a moment */
    int64_t length_ns, compute_ns; /* as in mt_dependency */
} mt_slow_access;

/* Reads the accesses and the targets' spans, and adds dependencies. `slack_ns` is how far the
 * clocks may put an effect before its cause. The whole team calls it. */
mt_status mt_find_late_targets(const mt_team *team, const mt_ranks *ranks, int64_t slack_ns,
                               mt_shuffle *accesses, mt_shuffle *spans, mt_shuffle *dependencies);

#endif
