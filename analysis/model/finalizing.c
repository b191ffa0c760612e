#include "model/finalizing.h"

#include <signal.h>

#include "base/rows.h"
#include "trace/rank_file.h"

/* A rank that stays longer in MPI_Finalize, once all have called it, hangs there. */
#define LONGEST_STAY_NS INT64_C(10000000000)

void mt_finalizing_add(mt_finalizing *all, const mt_profile *profile)
{
    const mt_rank_info *info = &profile->info;
    int signal = info->end_signal;
    all->world_size = info->world_size;
    all->last_call_ns = MAX(all->last_call_ns, mt_minus(info->end_ns, info->start_ns));
    all->returned += info->ending == MT_ENDING_FINALIZED;
    if (info->ending != MT_ENDING_UNKNOWN || info->exit_status ||
        (signal && signal != SIGTERM && signal != SIGKILL) || !mt_profile_reached_finalize(profile))
        return;
    all->caught++;
    all->last_caught_ns =
        MAX(all->last_caught_ns, mt_minus(MAX(info->seen_ns, info->died_ns), info->start_ns));
}

bool mt_finalizing_is_over(const mt_finalizing *all)
{
    return all->returned > 0 && all->returned + all->caught == all->world_size &&
           mt_minus(all->last_caught_ns, all->last_call_ns) < LONGEST_STAY_NS;
}
