/* The snapshot that a job's own tables can give, for when its rank files are gone. It has each
 * rank's end and calls, but not what those waited for. */
#ifndef MT_STATUS_SNAPSHOT_OF_JOB_H
#define MT_STATUS_SNAPSHOT_OF_JOB_H

#include "model/job.h"
#include "status/snapshot.h"

/* Fills an empty one. */
mt_status mt_snapshot_of_job(mt_snapshot *snapshot, const mt_job *job);

#endif
