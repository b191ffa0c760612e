/* Adds ranks' profiles up to a job, one rank at a time and in the order of ranks. */
#ifndef MT_MODEL_FOLD_H
#define MT_MODEL_FOLD_H

#include "model/fold_state.h"

/* End with mt_fold_free, also after a failure. */
mt_status mt_fold_begin(mt_fold *fold, mt_job *job);

/* Takes the names of code from an earlier job, which must outlive the fold. */
mt_status mt_fold_remember(mt_fold *fold, const mt_job *earlier, mt_remembering what);

/* The rank becomes the last row of job->ranks. */
mt_status mt_fold_rank(mt_fold *fold, const mt_profile *profile);

/* After the last rank: totals, extremes and groups, and the timeline's input. */
mt_status mt_fold_finish(mt_fold *fold);
void mt_fold_free(mt_fold *fold);

#endif
