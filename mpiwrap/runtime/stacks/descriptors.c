#include "runtime/stacks/descriptors.h"

#include <sys/resource.h>

enum { SHARE = 16 };

static rlim_t kept;

bool mt_descriptors_can_spare(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && kept < limit.rlim_cur / SHARE;
}

bool mt_descriptors_keep(mt_descriptor *descriptor, int opened, bool is_perf_event)
{
    bool is_kept = is_perf_event ? mt_descriptor_keep_perf_event(descriptor, opened)
                                 : mt_descriptor_keep(descriptor, opened);
    kept += is_kept;
    return is_kept;
}

void mt_descriptors_close(mt_descriptor *descriptor)
{
    if (!descriptor->number)
        return;
    mt_descriptor_close(descriptor);
    kept--;
}
