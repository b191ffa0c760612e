/* A spool's header: whether it is one, whether its rank lives, and its clock. */
#ifndef MT_TRACE_SPOOL_HEADER_H
#define MT_TRACE_SPOOL_HEADER_H

#include "trace/spool/spool.h"

/* Close the spool whether or not this succeeds. */
mt_status mt_spool_open_header(mt_spool *spool, const char *path);

/* Reads it again, for a rank that has gone on meanwhile. */
mt_status mt_spool_read_header(mt_spool *spool);

#endif
