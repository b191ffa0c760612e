/* Who asked for an MPI call. Real codes call MPI through a layer of their own (mp_sum, gmx_sumd,
 * Pstream, PETSc's scatters), so the site itself says little. */
#ifndef MT_MODEL_CALLERS_H
#define MT_MODEL_CALLERS_H

#include "model/job.h"

/* Sets each path's `caller`, once the job has its stacks. */
mt_status mt_callers_find(mt_job *job);

/* The `caller` of the site's path with the most waiting, or else the most time. MT_NO_FRAME if no
 * path of the site was seen: then use its place. */
int32_t mt_site_caller(const mt_job *job, int32_t site);

/* The outermost named frame below the path's caller, or MT_NO_FRAME. */
int32_t mt_path_layer_entry(const mt_job *job, const mt_job_path *path);

#endif
