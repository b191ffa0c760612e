/* A chunk that is written anew now and then. Two areas of the spool take turns, so that a kill
 * leaves one whole, and the spool does not grow. */
#ifndef MT_RUNTIME_PROBES_SNAPSHOT_H
#define MT_RUNTIME_PROBES_SNAPSHOT_H

#include "runtime/spool/file.h"

typedef struct {
    mt_chunk_type type;
    uint64_t generation;
    mt_area areas[2];
} mt_snapshot;

/* The body's first word is set to the generation. The spool is locked. */
mt_status mt_snapshot_save(mt_snapshot *snapshot, uint64_t *body, size_t bytes);

#endif
