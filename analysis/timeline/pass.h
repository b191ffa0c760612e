/* The one pass over the whole job in time order. Its two halves run side by side: the sweep finds
 * what each call waited for, on the second process or thread, and the root finds why. */
#ifndef MT_TIMELINE_PASS_H
#define MT_TIMELINE_PASS_H

#include "timeline/scan/scan.h"
#include "timeline/shares/shares.h"

/* Reads the dependencies, spans and standings. Writes the critical path's segments, and gives the
 * root the waits' bins and the result's waits, origins, path and ideal time. The whole team calls
 * it. */
mt_status mt_follow_waits(const mt_team *team, const mt_ranks *ranks, mt_scanned *rows,
                          mt_shuffle *segments, mt_wait_bins *bins, mt_timeline *result);

#endif
