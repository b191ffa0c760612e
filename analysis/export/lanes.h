/* Puts a rank's threads on lanes, each of which shows one thread at a time. A program may start a
 * thread for each step, and OTF2 takes two files for each location and a time that grows with the
 * square of their number. */
#ifndef MT_EXPORT_LANES_H
#define MT_EXPORT_LANES_H

#include "export/input.h"

/* So many threads of a rank have a lane to themselves. */
enum { MT_OWN_LANES = 64 };

/* free(lanes.order) ends it. */
typedef struct {
    int32_t *order; /* all threads, lane by lane, and in time order within a lane */
    int32_t *first; /* for each thread, the first on its lane */
} mt_lanes;

mt_status mt_lanes_assign(const mt_export_rank *rank, mt_lanes *lanes);

#endif
