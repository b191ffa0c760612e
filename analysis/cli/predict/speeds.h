/* Finds the functions that are to be faster among a job's frames and sites. */
#ifndef MT_CLI_PREDICT_SPEEDS_H
#define MT_CLI_PREDICT_SPEEDS_H

#include "cli/predict/changes.h"
#include "model/job.h"

/* How many times as fast each is. NULL where none changes. */
typedef struct {
    double *frames, *sites;
} mt_speeds;

/* Takes zeroed speeds; free their arrays also on failure. A function is faster with all that it
 * calls, but for MPI. Sets each speedup's function to the name that the job has for it. */
mt_status mt_speeds_find(const mt_job *job, mt_changes *changes, mt_speeds *speeds);

#endif
