/* Goes through all records of a spool in time order, adding them to its totals. */
#ifndef MT_TRACE_SPOOL_WALK_H
#define MT_TRACE_SPOOL_WALK_H

#include "trace/spool/reader.h"

/* Gets each record that is on the timeline; a call comes before its operations. */
typedef mt_status mt_record_visitor(void *context, const mt_record *record);

/* `visit` may be NULL. Where a block is lost the timeline ends, since later messages would be
 * paired wrongly; the totals go on. */
mt_status mt_spool_walk(mt_spool *spool, mt_record_visitor *visit, void *context);

#endif
