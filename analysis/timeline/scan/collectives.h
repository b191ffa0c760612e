/* Turns a rank's collectives into dependencies, and a sample of them into bounds on the clocks. */
#ifndef MT_TIMELINE_SCAN_COLLECTIVES_H
#define MT_TIMELINE_SCAN_COLLECTIVES_H

#include "timeline/scan/calls.h"

typedef struct {
    /* The caller sets these, and zeroes the rest. */
    mt_calls *calls;
    mt_shuffle_writer *intervals; /* NULL if there is only one clock */

    const mt_comm_row *comm; /* the latest, and about it: */
    bool is_second_side;
    const mt_neighbor_row *sources, *sources_end;
} mt_collective_scan;

/* Writes who the rank's neighbours are. Sorts them, which the next function needs. */
void mt_collective_scan_open(mt_collective_scan *scan, mt_profile *profile);

mt_status mt_collective_scan_take(mt_collective_scan *scan, const mt_op_row *row,
                                  const mt_comm_row *comm, const mt_timed_call *call);

#endif
