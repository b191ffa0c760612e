/* How a rank's bytes reach the disk, from the making of its spool to the end of the process. */
#ifndef MT_RUNTIME_STORAGE_H
#define MT_RUNTIME_STORAGE_H

#include "base/error.h"
#include "trace/spool/format.h"

/* Once the directory is claimed: makes the spool with the fixed part of `header`, starts the
 * heartbeat, and has the node's helper watch over the rank. */
mt_status mt_storage_open(const mt_spool_header *header, const char *job_id);

/* Takes all that back. The spool is not locked. */
void mt_storage_discard(void);

/* At the end of MPI_Finalize, after the seal, and outside any section. */
void mt_storage_finalized(void);

/* Before PMPI_Abort, after the seal. */
void mt_storage_aborting(void);

/* Last in exit, after the seal: packs a finalized spool, and says where the trace is. It may end
 * the process itself, with `status`. */
void mt_storage_exit(int status);

#endif
