/* A launcher kills the other ranks as soon as one exits with a status other than 0, and may catch
 * them on their way out of MPI_Finalize. Such a job has ended all the same, and nothing is missing.
 */
#ifndef MT_MODEL_FINALIZING_H
#define MT_MODEL_FINALIZING_H

#include "trace/rank.h"

/* Zero is the start. Times count from each rank's own start. */
typedef struct {
    int32_t world_size, returned, caught;
    int64_t last_call_ns, last_caught_ns;
} mt_finalizing;

void mt_finalizing_add(mt_finalizing *all, const mt_profile *profile);

/* If so, every rank counts as finalized. */
bool mt_finalizing_is_over(const mt_finalizing *all);

#endif
