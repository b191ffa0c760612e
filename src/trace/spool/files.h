/* A rank's files in its spool. Each chunk has them all, and the highest generation holds. */
#ifndef MT_TRACE_SPOOL_FILES_H
#define MT_TRACE_SPOOL_FILES_H

#include "base/hash_map.h"
#include "trace/spool/cursor.h"
#include "trace/spool/spool.h"

/* Takes the body of a MT_CHUNK_FILES if it is newer than `*generation`, which starts as 0. That is
 * a generation number and then mt_file_counts, each followed by its path, which is ended and padded
 * with zeros to a multiple of 8 bytes. */
mt_status mt_spool_take_files(mt_spool *spool, uint64_t *generation, const char *body,
                              size_t bytes);

/* The rows of the profile's files, by the checksums of their paths. Zero is the start. */
typedef MT_HASH_MAP(struct mt_file_index_entry {
    uint64_t key;
    int32_t row;
}) mt_file_index;

/* The row's file is -1 if the rank was killed before it had saved that path. */
mt_status mt_spool_file_use(const mt_spool *spool, mt_file_index *index,
                            const mt_rare_record *record, mt_file_use_row *row);

#endif
