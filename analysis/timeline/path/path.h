/* The critical path is walked backwards. It stays on a rank until it comes to the end of one of
 * that rank's waits, and there moves to the rank that was waited for. */
#ifndef MT_TIMELINE_PATH_PATH_H
#define MT_TIMELINE_PATH_PATH_H

#include "timeline/engine/shuffle_writer.h"
#include "timeline/ranks/ranks.h"
#include "timeline/waits/outcome.h"

/* A piece of the path in job time, addressed to its rank. */
typedef struct {
    int64_t start_ns, end_ns;
} mt_segment;

typedef struct {
    mt_shuffle jumps; /* every wait, latest first */
    mt_shuffle_writer writer;
} mt_path;

/* Takes a zeroed path. Close it also on failure, or if it was never opened. */
mt_status mt_path_open(mt_path *path, mt_scratch *scratch);
void mt_path_take(mt_path *path, const mt_outcome *outcomes, size_t count);

/* Writes the segments, and fills in the result's drawing. */
mt_status mt_path_walk(mt_path *path, const mt_ranks *ranks, mt_shuffle *segments,
                       mt_timeline *result);
void mt_path_close(mt_path *path);

#endif
