/* A rank's call sites, added to the job's sites and functions. */
#ifndef MT_MODEL_FOLD_SITES_H
#define MT_MODEL_FOLD_SITES_H

#include "model/fold_state.h"

mt_status mt_fold_sites(mt_fold *fold, const mt_profile *profile, mt_job_rank *rank);

#endif
