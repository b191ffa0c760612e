/* PAPI_profil and PAPI_sprofil: overflows that go into a histogram. */
#include <stdlib.h>
#include <string.h>

#include "papi/overflow.h"

static int check(const PAPI_sprofil_t *ranges, int range_count, int flags)
{
    MT_PAPI_NEED(ranges);
    int width = flags & PAPI_PROFIL_BUCKETS;
    if (flags & (PAPI_PROFIL_DATA_EAR | PAPI_PROFIL_INST_EAR))
        return mt_papi_refuse(PAPI_ENOSUPP, "only Itanium has event address registers");
    if (flags < 0 || flags >= PAPI_PROFIL_DATA_EAR || width & (width - 1))
        return mt_papi_refuse(PAPI_EINVAL, "%#x are no flags of a profile", (unsigned)flags);
    if (range_count < 1)
        return mt_papi_refuse(PAPI_EINVAL, "the number of ranges is %d", range_count);
    for (int i = 0; i < range_count; i++) {
        MT_PAPI_NEED(ranges[i].pr_base);
        if (ranges[i].pr_scale < MT_PAPI_SMALLEST_SCALE ||
            ranges[i].pr_scale > MT_PAPI_LARGEST_SCALE)
            return mt_papi_refuse(PAPI_EINVAL, "a scale must be from %d to %#x",
                                  MT_PAPI_SMALLEST_SCALE, MT_PAPI_LARGEST_SCALE);
    }
    return PAPI_OK;
}

int PAPI_sprofil(PAPI_sprofil_t *ranges, int range_count, int handle, int code, int threshold,
                 int flags)
{
    MT_PAPI_SET(set, handle);
    MT_PAPI_TRY(mt_papi_need_stopped(set));
    mt_papi_profile profile = {.flags = flags};
    if (threshold > 0) {
        MT_PAPI_TRY(check(ranges, range_count, flags));
        profile.range_count = (size_t)range_count;
        if (!(profile.ranges = calloc(profile.range_count, sizeof *ranges)))
            return mt_papi_fail(PAPI_ENOMEM);
        memcpy(profile.ranges, ranges, profile.range_count * sizeof *ranges);
    }
    int result = mt_papi_watch_event(set, code, threshold, flags & PAPI_PROFIL_FORCE_SW, profile);
    if (result != PAPI_OK)
        free(profile.ranges);
    return result;
}

int PAPI_profil(void *buckets, unsigned bytes, vptr_t first_address, unsigned scale, int handle,
                int code, int threshold, int flags)
{
    PAPI_sprofil_t range = {buckets, bytes, first_address, scale};
    return PAPI_sprofil(&range, 1, handle, code, threshold, flags);
}
