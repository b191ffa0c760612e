/* Reads what a rank's trace has of stacks: the paths of its long calls, and its samples. */
#ifndef MT_TIMELINE_SCAN_STACKS_H
#define MT_TIMELINE_SCAN_STACKS_H

#include "timeline/engine/shuffle_writer.h"
#include "timeline/ranks/ranks.h"
#include "trace/stream.h"

/* Zero, with `given` set and next_ns at INT64_MAX, is the one without paths. */
typedef struct {
    const mt_timeline_rank *given;
    int64_t next_ns; /* no call that starts earlier has a path */
    mt_reader *reader;
    mt_call_path_row rows[64];
    size_t next, count;
} mt_call_paths;

/* Paths only name things, so those that cannot be read are left out. */
void mt_call_paths_open(mt_call_paths *paths, mt_file *file);

/* The job's frame for that call, or MT_NO_FRAME. Ask in the order of the calls. */
int32_t mt_call_paths_find(mt_call_paths *paths, int64_t start_ns, int32_t thread);

/* Writes that thread's mt_thread_sample rows, and notes in the rank's facts what they show. */
mt_status mt_scan_samples(mt_file *file, const mt_timeline_rank *given, int32_t rank,
                          int32_t thread, mt_rank_facts *facts, mt_shuffle_writer *samples);

#endif
