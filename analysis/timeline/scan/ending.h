/* How a rank's timeline ends: in MPI_Finalize, in a call that never returned, or outside MPI. */
#ifndef MT_TIMELINE_SCAN_ENDING_H
#define MT_TIMELINE_SCAN_ENDING_H

#include "timeline/scan/calls.h"

/* Closes the calls, also after a failure, and writes the rank's mt_standing rows. */
void mt_scan_ending(mt_calls *calls, mt_shuffle_writer *standings);

#endif
