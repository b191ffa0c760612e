/* The time in MPI within wall time, by call path or by who asked for the calls. */
#ifndef MT_VIEWS_PATH_SUMS_H
#define MT_VIEWS_PATH_SUMS_H

#include "model/job.h"

typedef struct {
    int32_t function;
    int64_t key;
    mt_job_path sum;    /* with the site, frame and caller of the largest part */
    int64_t largest_ns; /* that part */
} mt_path_sum;

typedef MT_ARRAY(mt_path_sum) mt_path_sums;

/* The longest comes first. The caller frees the rows. */
mt_status mt_path_sums_by_stack(const mt_job *job, mt_path_sums *sums);
mt_status mt_path_sums_by_caller(const mt_job *job, mt_path_sums *sums);

/* Whether much of the time is in calls that a layer of the program made for others. */
bool mt_paths_have_layer(const mt_job *job);

#endif
