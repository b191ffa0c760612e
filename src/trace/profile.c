#include <stdlib.h>

#include "base/pool.h"
#include "trace/rank.h"

const char *const mt_doing_names[] = {"user",     "kernel",    "io",  "sleep",  "lock", "idle",
                                      "gpu_wait", "preempted", "mpi", "paused", "tool", NULL};
_Static_assert(MT_COUNT(mt_doing_names) == MT_DOING_COUNT + 1, "a name for each state");

void mt_profile_free(mt_profile *profile)
{
    void *arrays[] = {
        profile->sites.rows,         profile->threads.rows,        profile->comms.rows,
        profile->members.rows,       profile->events.rows,         profile->counters.rows,
        profile->site_counters.rows, profile->regions.rows,        profile->region_counters.rows,
        profile->peers.rows,         profile->sizes.rows,          profile->pending.rows,
        profile->progress.rows,      profile->last_calls.rows,     profile->notes.rows,
        profile->neighbors.rows,     profile->modules.rows,        profile->frames.rows,
        profile->stacks.rows,        profile->frame_counters.rows, profile->site_paths.rows,
        profile->times.rows,         profile->idle.rows,           profile->files.rows,
        profile->memory.rows,        profile->last_stacks.rows,    profile->gaps.rows,
    };
    for (size_t i = 0; i < MT_COUNT(arrays); i++)
        free(arrays[i]);
    mt_pool_free(&profile->texts);
    *profile = (mt_profile){0};
}
