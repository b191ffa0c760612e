/* A rank's files in its spool. Each chunk has them all, and the highest generation holds. */
#ifndef MT_TRACE_SPOOL_FILES_H
#define MT_TRACE_SPOOL_FILES_H

#include "trace/spool/spool.h"

/* A chunk is a generation number and then these, each followed by its path, which is ended and
 * padded with zeros to a multiple of 8 bytes. */
typedef struct {
    uint64_t opens, reads, writes, syncs, bytes_read, bytes_written, ticks, mpi_ticks;
} mt_file_counts;

/* Takes the body of a MT_CHUNK_FILES if it is newer than `*generation`, which starts as 0. */
mt_status mt_spool_take_files(mt_spool *spool, uint64_t *generation, const char *body,
                              size_t bytes);

#endif
