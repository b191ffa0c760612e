/* From a spool's totals, in ticks, to the rows of its profile. */
#ifndef MT_TRACE_SPOOL_SUMMARY_H
#define MT_TRACE_SPOOL_SUMMARY_H

#include "trace/spool/spool.h"

/* Completes spool->profile, once every record has been added to the totals. */
mt_status mt_spool_summarize(mt_spool *spool);

#endif
