/* A rank's memory, start-up and cores in its spool. The chunk of the highest generation holds. */
#ifndef MT_TRACE_SPOOL_MEMORY_H
#define MT_TRACE_SPOOL_MEMORY_H

#include "trace/spool/spool.h"

enum { MT_MEMORY_READINGS = 64, MT_ALLOWED_CPUS_SIZE = 1024 };

typedef struct {
    uint64_t generation;
    uint64_t before_first_ns; /* from the start of the process to the call of MPI_Init; or 0 */
    uint64_t peak_rss_bytes, reading_count;
    struct {
        uint64_t ticks, rss_bytes;
    } readings[MT_MEMORY_READINGS];
    char allowed_cpus[MT_ALLOWED_CPUS_SIZE];
} mt_memory_chunk;

/* Takes the body of a MT_CHUNK_MEMORY if it is newer than `*generation`, which starts as 0. */
mt_status mt_spool_take_memory(mt_spool *spool, uint64_t *generation, const char *body,
                               size_t bytes);

#endif
