/* A job's short tables in job.h5. */
#ifndef MT_MODEL_STORE_H
#define MT_MODEL_STORE_H

#include "model/job.h"

extern const char *const mt_note_kind_names[], *const mt_thread_role_names[];

mt_status mt_job_save(mt_file *file, const mt_job *job);

/* Leaves job->run empty. A failure leaves nothing to free. */
mt_status mt_job_load(const char *path, mt_job *job);

#endif
