/* The one pass over the whole job in time order. Its two halves run side by side: the sweep finds
 * what each call waited for and replays it, on the second process or thread, and the root finds
 * why. */
#ifndef MT_TIMELINE_PASS_H
#define MT_TIMELINE_PASS_H

#include "timeline/culprits/delays.h"
#include "timeline/scan/scan.h"
#include "timeline/shares/shares.h"
#include "timeline/survey/survey.h"

typedef struct {
    mt_scanned *scanned;
    mt_surveyed *surveyed;
    /* It writes the critical path's segments, and on the root adds to the rest. */
    mt_shuffle *segments;
    mt_wait_bins *bins;
    mt_delays *delays;
} mt_pass_rows;

/* Gives the root's result its waits, origins, path, transfers, gains and ideal time. The whole team
 * calls it. */
mt_status mt_follow_waits(const mt_team *team, const mt_ranks *ranks, const mt_pass_rows *rows,
                          mt_timeline *result);

#endif
