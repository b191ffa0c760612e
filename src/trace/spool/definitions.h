/* Turns a spool's definitions into rows of its profile. */
#ifndef MT_TRACE_SPOOL_DEFINITIONS_H
#define MT_TRACE_SPOOL_DEFINITIONS_H

#include "trace/spool/spool.h"

/* MT_ERR_CORRUPT if the chunk makes no sense. One of an unknown type is passed over. */
mt_status mt_spool_define(mt_spool *spool, mt_chunk_type type, const char *body, size_t bytes);

#endif
