/* How the tables of code.h lie in job.h5. */
#ifndef MT_MODEL_STORE_CODE_H
#define MT_MODEL_STORE_CODE_H

#include "model/job.h"

/* They come after the sites and events. */
extern const mt_member_table mt_code_tables[];

/* Checks the references that the columns' own checks cannot see. */
bool mt_code_is_sound(const mt_job *job);

#endif
