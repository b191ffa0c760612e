/* Adds ranks' profiles up to a job, one rank at a time and in the order of ranks. */
#ifndef MT_MODEL_FOLD_H
#define MT_MODEL_FOLD_H

#include "model/index.h"
#include "model/job.h"

/* Begin with {.job = job}, and end with mt_fold_free. */
typedef struct {
    mt_job *job;
    mt_places *places;
    mt_index *nodes, *functions, *sites, *addresses, *events, *network, *regions, *comms;
    mt_index *site_counters, *region_counters, *sizes;
    MT_ARRAY(int32_t) event_rows;  /* the job's row for each event of the latest rank */
    MT_ARRAY(int32_t) region_rows; /* the job's row for each row of job->rank_regions */
} mt_fold;

/* The rank becomes the last row of job->ranks. */
mt_status mt_fold_rank(mt_fold *fold, const mt_profile *profile);

/* After the last rank: totals, extremes and efficiencies. */
mt_status mt_fold_finish(mt_fold *fold);
void mt_fold_free(mt_fold *fold);

/* Parts of the above. */
mt_status mt_fold_sites(mt_fold *fold, const mt_profile *profile, mt_job_rank *rank);
mt_status mt_fold_counters(mt_fold *fold, const mt_profile *profile, const mt_job_rank *rank);
void mt_fold_finish_counters(mt_job *job);

#endif
