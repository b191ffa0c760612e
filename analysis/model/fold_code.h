/* Adds the part of a rank's profile that names code to the job. */
#ifndef MT_MODEL_FOLD_CODE_H
#define MT_MODEL_FOLD_CODE_H

#include "model/fold_state.h"

/* After the rank's sites and events. `frames` has the job's frame for each of the profile's. */
mt_status mt_fold_code(mt_fold *fold, const mt_profile *profile, const int32_t *frames);
mt_status mt_fold_finish_code(mt_fold *fold);

#endif
