/* The first step: each rank's file is read once, into the rows that the later steps need. */
#ifndef MT_TIMELINE_SCAN_SCAN_H
#define MT_TIMELINE_SCAN_SCAN_H

#include "timeline/engine/shuffle.h"
#include "timeline/ranks/ranks.h"

enum { MT_NOTE_SIZE = 1024 };

typedef struct {
    mt_shuffle spans;           /* mt_span */
    mt_shuffle sends, receives; /* mt_message_end */
    mt_shuffle dependencies;    /* mt_dependency */
    mt_shuffle intervals;       /* mt_collective_interval */
    mt_shuffle accesses;        /* mt_slow_access */
    mt_shuffle standings;       /* mt_standing */
    mt_shuffle samples;         /* mt_thread_sample */
    mt_shuffle gaps;            /* mt_time_range: what a bounded timeline leaves out */
    mt_shuffle notes;           /* a packet of text for each rank that could not be read whole */
} mt_scanned;

/* Fills in the ranks' facts too. The whole team calls it, with zeroed rows. Close them also on
 * failure. */
mt_status mt_scan_ranks(const mt_team *team, mt_ranks *ranks, mt_scratch *scratch,
                        mt_scanned *rows);
void mt_scanned_close(mt_scanned *rows);

#endif
