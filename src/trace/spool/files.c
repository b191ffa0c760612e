#include "trace/spool/files.h"

#include <string.h>

#include "base/pool.h"
#include "base/rows.h"

static int64_t count_of(uint64_t stored)
{
    return (int64_t)(stored & INT64_MAX);
}

/* The members that a file's row and a row of its use have in common. */
#define COUNTS(spool, counts)                                                                      \
    .opens = count_of((counts)->opens), .reads = count_of((counts)->reads),                        \
    .writes = count_of((counts)->writes), .syncs = count_of((counts)->syncs),                      \
    .bytes_read = count_of((counts)->bytes_read),                                                  \
    .bytes_written = count_of((counts)->bytes_written),                                            \
    .duration_ns = mt_spool_span_ns(spool, (counts)->ticks),                                       \
    .mpi_ns = mt_spool_span_ns(spool, (counts)->mpi_ticks)

static mt_status add_file(mt_spool *spool, const mt_file_counts *counts, const char *path)
{
    return path ? MT_APPEND(&spool->profile.files, .path = path, COUNTS(spool, counts))
                : mt_fail_memory();
}

mt_status mt_spool_take_files(mt_spool *spool, uint64_t *generation, const char *body, size_t bytes)
{
    uint64_t own;
    if (bytes < sizeof own || bytes % 8)
        return MT_ERR_CORRUPT;
    memcpy(&own, body, sizeof own);
    if (own <= *generation)
        return MT_OK;
    *generation = own;
    spool->profile.files.count = 0;
    for (size_t at = sizeof own; at < bytes;) {
        mt_file_counts counts;
        if (bytes - at <= sizeof counts)
            return MT_ERR_CORRUPT;
        memcpy(&counts, body + at, sizeof counts);
        at += sizeof counts;
        size_t length = strnlen(body + at, bytes - at);
        MT_TRY(add_file(spool, &counts, mt_pool_copy(&spool->profile.texts, body + at, length)));
        at += length / 8 * 8 + 8;
    }
    return MT_OK;
}

static mt_status index_files(const mt_profile *profile, mt_file_index *index)
{
    MT_EACH (file, &profile->files) {
        struct mt_file_index_entry *entry =
            mt_hash_at(index, mt_spool_checksum(file->path, strlen(file->path)));
        if (!entry)
            return mt_fail_memory();
        entry->row = (int32_t)(file - profile->files.rows);
    }
    return MT_OK;
}

mt_status mt_spool_file_use(const mt_spool *spool, mt_file_index *index,
                            const mt_rare_record *record, mt_file_use_row *row)
{
    if (!index->count)
        MT_TRY(index_files(&spool->profile, index));
    const mt_file_use_body *use = record->file_use;
    const struct mt_file_index_entry *entry = mt_hash_find(index, use->path_checksum);
    *row = (mt_file_use_row){.start_ns = mt_spool_time_ns(spool, use->start),
                             .end_ns = mt_spool_time_ns(spool, (uint64_t)record->head.time),
                             .file = entry ? entry->row : -1,
                             COUNTS(spool, &use->counts)};
    return MT_OK;
}
