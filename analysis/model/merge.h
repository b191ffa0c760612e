/* From a run's directory to its job.h5. */
#ifndef MT_MODEL_MERGE_H
#define MT_MODEL_MERGE_H

#include "model/job.h"

/* Names the analysis in job.h5. A file of another is merged anew where the ranks' files are. */
extern const char mt_analysis_name[];

typedef enum {
    MT_SAVE_ALWAYS,      /* in the run's directory, or fail */
    MT_SAVE_UNLESS_LESS, /* there, unless the job.h5 that it would replace knows more ranks */
    MT_SAVE_TO_SCRATCH,
} mt_save_policy;

/* Every process of the team calls it. Only the root gets the job; all close theirs, also after a
 * failure. `earlier` is what job.h5 held before, or NULL: it lends the names of call sites. */
mt_status mt_job_merge(const mt_team *team, const char *directory, const mt_job *earlier,
                       mt_save_policy policy, mt_job *job);

/* The same for a team of one that wants just a window, `wanted` in job time. Where that is much
 * quicker and cuts at the same moments, it adds up the ranks, saves nothing and sets
 * job->is_unmerged. */
mt_status mt_job_merge_for(const mt_team *team, const char *directory, const mt_job *earlier,
                           mt_save_policy policy, const mt_time_range *wanted, mt_job *job);

#endif
