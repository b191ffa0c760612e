/* A rank's messages and one-sided traffic, added to the job's matrix and sizes. */
#ifndef MT_MODEL_FOLD_TRAFFIC_H
#define MT_MODEL_FOLD_TRAFFIC_H

#include "model/fold_state.h"

mt_status mt_fold_traffic(mt_fold *fold, const mt_profile *profile);
void mt_fold_finish_traffic(mt_job *job);

#endif
