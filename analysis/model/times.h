/* Where the ranks' time went, and the POP model's efficiencies. docs/reading.md has the formulas.
 */
#ifndef MT_MODEL_TIMES_H
#define MT_MODEL_TIMES_H

#include "model/job.h"

/* Divides a rank's wall time, once its calls are counted. */
void mt_times_split(mt_job_rank *rank, const mt_profile *profile);

/* The job's wall time, overhead and efficiencies. The tool's cost can be left out of these only if
 * the traces tell it from compute time. */
void mt_times_add_up(mt_job *job, bool knows_tool_cost);

/* What needs job->timeline: the ranks' last moments in job time, and transfer against
 * serialisation. */
void mt_times_finish(mt_job *job);

#endif
