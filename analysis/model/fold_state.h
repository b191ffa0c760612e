/* What is kept while ranks' profiles are added up to a job. */
#ifndef MT_MODEL_FOLD_STATE_H
#define MT_MODEL_FOLD_STATE_H

#include "model/index.h"
#include "model/job.h"

typedef struct {
    int32_t node;
    int64_t epoch_ns; /* of its first rank */
} mt_fold_launch;

/* Begin with {.job = job}, and end with mt_fold_free. */
typedef struct {
    mt_job *job;
    mt_places *places;
    mt_index *nodes, *functions, *sites, *addresses, *events, *network, *regions, *comms;
    mt_index *site_counters, *region_counters, *sizes;
    MT_ARRAY(int32_t) event_rows;  /* the job's row for each event of the latest rank */
    MT_ARRAY(int32_t) region_rows; /* the job's row for each row of job->rank_regions */
    MT_ARRAY(mt_fold_launch) launches;
    bool lacks_tool_cost; /* some rank does not tell all of the tool's cost from its compute time */
} mt_fold;

#endif
