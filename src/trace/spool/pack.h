/* From a rank's spool (DIR/rank-NNNNNN.spool) to its trace (DIR/rank-NNNNNN.h5). Both functions
 * take the spool of a running, killed or finished rank, and never disturb it. */
#ifndef MT_TRACE_SPOOL_PACK_H
#define MT_TRACE_SPOOL_PACK_H

#include <stdbool.h>

#include "base/error.h"
#include "trace/rank.h"

/* The totals so far and the unfinished calls, without making a file. */
mt_status mt_spool_profile(const char *spool_path, mt_profile *profile);

/* Writes a temporary file and renames it to trace_path. If the rank has sealed it, and
 * trace_path is beside the spool, the spool is then removed; so a spool that is still there is
 * always at least as new as its trace. MT_ERR_NOT_FOUND: the spool is gone, as when another packer
 * has just finished. */
mt_status mt_spool_pack(const char *spool_path, const char *trace_path);

/* From the spool's header alone. */
bool mt_spool_is_running(const char *spool_path);

#endif
