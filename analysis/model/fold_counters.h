/* A rank's counters, added to the job's. A node's counter is taken once. */
#ifndef MT_MODEL_FOLD_COUNTERS_H
#define MT_MODEL_FOLD_COUNTERS_H

#include "model/fold_state.h"

mt_status mt_fold_counters(mt_fold *fold, const mt_profile *profile, const mt_job_rank *rank);
void mt_fold_finish_counters(const mt_fold *fold);

#endif
