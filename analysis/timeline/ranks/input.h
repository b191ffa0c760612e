/* What the merge is given. */
#ifndef MT_TIMELINE_RANKS_INPUT_H
#define MT_TIMELINE_RANKS_INPUT_H

#include "trace/file.h"

typedef struct {
    const char *path; /* NULL if the rank is missing or was refused */
    int32_t node;
    const int32_t *sites, *regions; /* the job's row for each row of the rank's own table */
    const int32_t *frames;          /* likewise */
    size_t site_count, region_count, frame_count;
    int32_t group;
} mt_timeline_rank;

typedef struct {
    const mt_timeline_rank *ranks; /* one for each rank of the world */
    int32_t rank_count, node_count;
    const int32_t *frame_parents, *frame_routines; /* for each of the job's frames */
    size_t frame_count;
    mt_file *job_file;             /* being written: it gets the table of messages. May be NULL */
    const char *scratch_directory; /* for nameless files, if the trace is large; then TMPDIR */
} mt_timeline_input;

#endif
