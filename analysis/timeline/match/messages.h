/* The table of messages in job.h5. */
#ifndef MT_TIMELINE_MATCH_MESSAGES_H
#define MT_TIMELINE_MATCH_MESSAGES_H

#include "timeline/match/match.h"

/* Uses up the pairs, and needs the clocks. The whole team calls it; only the root has the file. */
mt_status mt_write_messages(const mt_team *team, const mt_ranks *ranks, mt_matched *matched,
                            mt_file *job_file);

#endif
