/* What the merge is given. */
#ifndef MT_TIMELINE_RANKS_INPUT_H
#define MT_TIMELINE_RANKS_INPUT_H

#include "timeline/tables/tables.h"
#include "trace/file.h"

typedef struct {
    int64_t start_ns, end_ns;
} mt_time_range;

typedef struct {
    const char *path; /* NULL if the rank is missing or was refused */
    int32_t node;
    const int32_t *sites, *regions; /* the job's row for each row of the rank's own table */
    const int32_t *frames;          /* likewise */
    size_t site_count, region_count, frame_count;
    int32_t group;
    /* If the input is selective: when the rank's waits count. Rising, on its node's clock. */
    const mt_time_range *selected;
    size_t selected_count;
} mt_timeline_rank;

/* Changes to replay the run with. Zero changes nothing. */
typedef struct {
    bool balances;
    int64_t latency_ns; /* added to each message */
    double bytes_per_s;
    /* For each of the job's frames and sites: how many times as fast it is. May be NULL. */
    const double *frame_speeds, *site_speeds;
} mt_scenario;

typedef struct {
    const mt_timeline_rank *ranks; /* one for each rank of the world */
    int32_t rank_count, node_count;
    const int32_t *frame_parents, *frame_routines; /* for each of the job's frames */
    size_t frame_count;
    mt_file *job_file;             /* being written: it gets the table of messages. May be NULL */
    const char *scratch_directory; /* for nameless files, if the trace is large; then TMPDIR */

    /* What follows is for a team of one process. */
    const mt_scenario *scenario; /* gives totals.predicted_ns. May be NULL */
    /* The traces are a window, cut from a run that began before it or went on after it. */
    bool starts_late, ends_early;
    const mt_timeline *whole; /* if so: that run's, whose steps it then has */
    int64_t from_ns;          /* and its start in that */
    bool counts_kept_only;    /* what a thinned timeline leaves out is not to be estimated */
    /* Waits, origins, culprits, transfers and excess cover only what the ranks have selected. Their
     * causes may be anywhere. There are no gains. */
    bool is_selective;
} mt_timeline_input;

#endif
