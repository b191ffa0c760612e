/* Gives each call path its part of the waits. */
#ifndef MT_MODEL_PATH_WAITS_H
#define MT_MODEL_PATH_WAITS_H

#include "model/job.h"

/* Once the job has its timeline. It leaves the paths by site and frame. */
void mt_paths_add_waits(mt_job *job);

#endif
