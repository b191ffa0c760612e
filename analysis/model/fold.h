/* Adds ranks' profiles up to a job, one rank at a time and in the order of ranks. */
#ifndef MT_MODEL_FOLD_H
#define MT_MODEL_FOLD_H

#include "model/fold_state.h"

/* The rank becomes the last row of job->ranks. */
mt_status mt_fold_rank(mt_fold *fold, const mt_profile *profile);

/* After the last rank: totals and extremes. */
mt_status mt_fold_finish(mt_fold *fold);
void mt_fold_free(mt_fold *fold);

#endif
