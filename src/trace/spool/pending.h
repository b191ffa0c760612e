/* What each thread was in when the spool was read, once every record is in the totals. */
#ifndef MT_TRACE_SPOOL_PENDING_H
#define MT_TRACE_SPOOL_PENDING_H

#include "trace/spool/spool.h"

/* Lists the unfinished calls in the profile, and adds the open visits to the totals. */
mt_status mt_spool_list_pending(mt_spool *spool);

bool mt_spool_is_in_call(const mt_spool *spool, const mt_lane *lane);

/* The operations of the lane's unfinished call, or of its last run of polls; returns how many. */
size_t mt_spool_awaited(const mt_spool *spool, const mt_lane *lane, mt_op ops[MT_MAX_AWAITED]);

size_t mt_spool_open_visits(const mt_spool *spool, const mt_lane *lane);

/* The open visit at that depth, as if it had been left when the wall time ended. */
mt_rare_record mt_spool_end_visit(const mt_spool *spool, const mt_lane *lane, size_t depth);

/* Whether calls have passed the recorder by. */
bool mt_spool_has_rested(const mt_spool *spool);

#endif
