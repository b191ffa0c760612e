/* How long each stretch would be with the load balanced. It gets the mean length of all those
 * between the same two sites, which evens out imbalance that moves from step to step, and leaves a
 * pipeline as it is. Then all ranks get the same total: one with less gets its share where it
 * waits, and one with more gives up the work that the others lack. */
#ifndef MT_TIMELINE_REPLAY_BALANCE_H
#define MT_TIMELINE_REPLAY_BALANCE_H

#include "timeline/engine/shuffle.h"
#include "timeline/ranks/ranks.h"

typedef enum {
    MT_BALANCE_IN_GROUP,
    MT_BALANCE_OVER_ALL,
    MT_BALANCE_SPED, /* in the group, with the scenario's faster functions */
    MT_BALANCE_COUNT,
} mt_balance_kind;

typedef struct {
    int32_t site_before, site_after; /* the job's */
    double count, work_ns, call_ns;
    double ns[MT_BALANCE_COUNT];
} mt_balanced_stretch;

/* By the rank's numbers of them. */
typedef MT_ARRAY(mt_balanced_stretch) mt_balanced_stretches;

/* Reads the mt_stretch_total rows, into zeroed arrays for each rank. Free those also on failure. */
mt_status mt_balance_stretches(const mt_ranks *ranks, mt_shuffle *totals,
                               mt_balanced_stretches *by_rank);

#endif
