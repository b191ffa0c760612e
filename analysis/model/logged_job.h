/* The job in a centre's log. It opens as a lone job.h5 does. */
#ifndef MT_MODEL_LOGGED_JOB_H
#define MT_MODEL_LOGGED_JOB_H

#include "log/reader.h"
#include "model/job.h"

bool mt_logged_job_is_log(const char *path);

/* An unfinished log is merged first, and `state` is then set. MT_ERR_RUNNING if its job still runs.
 * A failure's text is to follow the log's name. */
mt_status mt_logged_job_load(const mt_log *log, const char *path, mt_log_state *state, mt_job *job);

mt_status mt_logged_job_open(const char *path, mt_job *job);

#endif
