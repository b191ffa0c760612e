/* Finds the chunks of a spool, which may be damaged or still growing. */
#ifndef MT_TRACE_SPOOL_READER_H
#define MT_TRACE_SPOOL_READER_H

#include "trace/spool/spool.h"

/* Close it whether or not opening succeeds. */
mt_status mt_spool_open(mt_spool *spool, const char *path);

#endif
