/* Tells how a job ended: which ranks ended first, how and where, or that it was killed as a whole.
 */
#ifndef MT_STATUS_ENDING_H
#define MT_STATUS_ENDING_H

#include "status/narrator.h"

void mt_tell_ending(mt_narrator *s);

/* The thread that shows where a rank stood: its longest in MPI, if it has one there. */
const mt_snapshot_thread *mt_ending_thread(const mt_snapshot *snapshot, int32_t rank);

#endif
