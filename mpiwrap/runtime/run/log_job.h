/* Names a job for a centre's log. It touches no file, since the log directory may hang. */
#ifndef MT_RUNTIME_RUN_LOG_JOB_H
#define MT_RUNTIME_RUN_LOG_JOB_H

#include "base/error.h"
#include "base/launcher.h"
#include "log/job.h"
#include "runtime/run/world.h"

extern const char *mt_log_job[MT_LOG_ARGUMENTS];

/* Fills the above. */
mt_status mt_log_job_describe(const mt_launcher *launcher, const mt_world *world);

#endif
