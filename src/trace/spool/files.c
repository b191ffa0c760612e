#include "trace/spool/files.h"

#include <string.h>

#include "base/pool.h"
#include "base/rows.h"

static int64_t count_of(uint64_t stored)
{
    return (int64_t)(stored & INT64_MAX);
}

static mt_status add_file(mt_spool *spool, const mt_file_counts *counts, const char *path)
{
    return path ? MT_APPEND(&spool->profile.files, .path = path, .opens = count_of(counts->opens),
                            .reads = count_of(counts->reads), .writes = count_of(counts->writes),
                            .syncs = count_of(counts->syncs),
                            .bytes_read = count_of(counts->bytes_read),
                            .bytes_written = count_of(counts->bytes_written),
                            .duration_ns = mt_spool_span_ns(spool, counts->ticks),
                            .mpi_ns = mt_spool_span_ns(spool, counts->mpi_ticks))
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
