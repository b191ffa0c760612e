/* The step in which sends meet their receives, by receiver. */
#ifndef MT_TIMELINE_MATCH_MATCH_H
#define MT_TIMELINE_MATCH_MATCH_H

#include "timeline/match/pair.h"

typedef struct {
    mt_shuffle pairs;          /* mt_message_pair */
    mt_message_counts *counts; /* by receiver */
} mt_matched;

/* Uses up the sends and receives. Adds dependencies, constraints (one set for each thread) and the
 * totals' counts. The whole team calls it, with a zeroed result. Close that also on failure. */
mt_status mt_match_messages(const mt_team *team, const mt_ranks *ranks, mt_shuffle *sends,
                            mt_shuffle *receives, mt_shuffle *dependencies,
                            mt_constraints *constraints, mt_timeline_totals *totals,
                            mt_matched *matched);
void mt_matched_close(mt_matched *matched);

#endif
