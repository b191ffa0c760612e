/* What is kept while ranks' profiles are added up to a job. */
#ifndef MT_MODEL_FOLD_STATE_H
#define MT_MODEL_FOLD_STATE_H

#include "model/finalizing.h"
#include "model/frame_index.h"
#include "model/groups.h"
#include "model/index.h"
#include "model/timeline_input.h"

typedef struct {
    int32_t node;
    int64_t epoch_ns; /* of its first rank */
} mt_fold_launch;

typedef struct {
    struct {
        int32_t site, frame;
    } key;
    size_t row;
} mt_fold_path;

typedef struct {
    mt_job *job;
    mt_places *places;
    mt_index *nodes, *functions, *sites, *addresses, *events, *network, *regions, *comms;
    mt_index *site_counters, *region_counters, *sizes;
    MT_ARRAY(int32_t) event_rows; /* the job's row for each event of the latest rank */
    MT_ARRAY(bool) is_energy;     /* for each row of job->network: it counts toward the node's */
    mt_frame_index *frames;
    MT_HASH_MAP(mt_fold_path) paths;
    mt_groups groups;
    mt_finalizing finalizing;
    mt_job_input timeline;
    bool has_cut_stacks;
    MT_ARRAY(mt_fold_launch) launches;
    bool lacks_tool_cost; /* some rank does not tell all of the tool's cost from its compute time */
} mt_fold;

#endif
