/* Whose run a directory holds. The first rank to come writes its job's id and size to run.id. */
#ifndef MT_RUNTIME_CLAIM_H
#define MT_RUNTIME_CLAIM_H

#include <stdbool.h>

#include "base/error.h"
#include "runtime/run/world.h"

/* Before MPI has told rank and size: whether the name is surely not for this job. */
bool mt_claim_is_foreign(const char *directory, const char *job_id);

/* Whether another rank of this job has made it. Ids may repeat, so a directory that has a file of
 * this rank already is an earlier job's. */
bool mt_claim_join(const char *directory, const char *job_id, const mt_world *world);

/* Joins the directory, or makes it and sets `made`. MT_ERR_CONFLICT if it is another job's. */
mt_status mt_claim_make(const char *directory, const char *job_id, const mt_world *world,
                        bool *made);

/* False once the directory has been removed or emptied. */
bool mt_claim_stands(const char *directory);

#endif
