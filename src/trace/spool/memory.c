#include "trace/spool/memory.h"

#include <string.h>

#include "base/pool.h"
#include "base/rows.h"

mt_status mt_spool_take_memory(mt_spool *spool, uint64_t *generation, const char *body,
                               size_t bytes)
{
    mt_memory_chunk chunk;
    if (bytes < sizeof chunk)
        return MT_ERR_CORRUPT;
    memcpy(&chunk, body, sizeof chunk);
    if (chunk.generation <= *generation)
        return MT_OK;
    *generation = chunk.generation;

    mt_profile *profile = &spool->profile;
    const char *cpus = mt_pool_copy(&profile->texts, chunk.allowed_cpus, sizeof chunk.allowed_cpus);
    if (!cpus)
        return mt_fail_memory();
    profile->info.allowed_cpus = cpus;
    profile->info.peak_rss_bytes = (int64_t)(chunk.peak_rss_bytes & INT64_MAX);
    if (chunk.before_first_ns)
        profile->info.startup_ns =
            mt_plus((int64_t)(chunk.before_first_ns & INT64_MAX),
                    mt_spool_span_ns(spool, mt_checked_get(&spool->header.start)));
    profile->memory.count = 0;
    for (size_t i = 0; i < MIN(chunk.reading_count, MT_MEMORY_READINGS); i++)
        MT_TRY(MT_APPEND(&profile->memory, mt_spool_time_ns(spool, chunk.readings[i].ticks),
                         (int64_t)(chunk.readings[i].rss_bytes & INT64_MAX)));
    return MT_OK;
}
