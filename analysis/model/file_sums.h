/* The job's files, summed over ranks. Those whose names differ in their numbers alone are one row,
 * with "*" for the numbers, and so are a folder's lesser ones. */
#ifndef MT_MODEL_FILE_SUMS_H
#define MT_MODEL_FILE_SUMS_H

#include "model/job.h"

typedef struct {
    MT_ARRAY(mt_job_file) list; /* by falling time; the rank is MT_ABSENT for several */
    struct mt_text_pool *texts;
} mt_file_sums;

/* A lesser file takes at most `least_ns`. Free the sums even if this fails. */
mt_status mt_file_sums_make(const mt_job *job, double least_ns, mt_file_sums *sums);
void mt_file_sums_free(mt_file_sums *sums);

#endif
