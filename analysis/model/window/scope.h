/* A request for a window, checked against its run. */
#ifndef MT_MODEL_WINDOW_SCOPE_H
#define MT_MODEL_WINDOW_SCOPE_H

#include "model/job.h"
#include "model/window/request.h"

/* Sets job->window, or says why the run has no such part. */
mt_status mt_window_resolve(const mt_job *whole, const mt_window_request *request, mt_job *job);

/* The window's ends on a node's clock; INT64_MIN and INT64_MAX where they are the run's. */
mt_time_range mt_window_on_node(const mt_job *whole, const mt_job_window *window, int32_t node);

/* The moment on a node's clock of a job time. */
int64_t mt_node_time_ns(const mt_job *job, int32_t node, int64_t job_ns);

#endif
