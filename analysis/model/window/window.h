/* A job whose tables cover just a part of a run: a stretch of time, a region, some ranks. */
#ifndef MT_MODEL_WINDOW_WINDOW_H
#define MT_MODEL_WINDOW_WINDOW_H

#include "model/job.h"
#include "model/window/request.h"

/* It reads the ranks' files and changes none of the run's. The job borrows the whole one's files,
 * so close it first; close it also after a failure. */
mt_status mt_job_open_window(const mt_job *whole, const mt_window_request *request, mt_job *job);

#endif
