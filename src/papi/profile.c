/* Histograms of the addresses at which an event overflows, as profil(3) makes them for time. */
#include <stdlib.h>
#include <string.h>

#include "papi/set.h"

/* A scale is a fraction of 2^17: at the largest, every address has its own bucket. */
enum { SCALE_BITS = 17, SMALLEST_SCALE = 2, LARGEST_SCALE = 1 << SCALE_BITS };

static size_t bucket_bytes(int flags)
{
    if (flags & PAPI_PROFIL_BUCKET_64)
        return sizeof(uint64_t);
    return flags & PAPI_PROFIL_BUCKET_32 ? sizeof(uint32_t) : sizeof(uint16_t);
}

/* NULL if the address lies outside the range. */
static void *bucket_in(const PAPI_sprofil_t *range, uintptr_t address, size_t bytes)
{
    /* By convention such a range is one bucket for all addresses, and may give its size as 1. */
    if (!range->pr_off && range->pr_scale == SMALLEST_SCALE)
        return range->pr_size == 1 || range->pr_size >= bytes ? range->pr_base : NULL;
    uint64_t scaled;
    if (address < (uintptr_t)range->pr_off ||
        __builtin_mul_overflow(address - (uintptr_t)range->pr_off, range->pr_scale, &scaled) ||
        scaled >> SCALE_BITS >= range->pr_size / bytes)
        return NULL;
    return (char *)range->pr_base + (scaled >> SCALE_BITS) * bytes;
}

/* Where ranges overlap, in the one that begins nearest. */
static void *bucket_of(const mt_papi_profile *profile, uintptr_t address)
{
    void *nearest = NULL;
    uintptr_t nearest_start = 0;
    for (size_t i = 0; i < profile->range_count; i++) {
        const PAPI_sprofil_t *range = &profile->ranges[i];
        void *bucket = bucket_in(range, address, bucket_bytes(profile->flags));
        if (bucket && (!nearest || (uintptr_t)range->pr_off > nearest_start)) {
            nearest = bucket;
            nearest_start = (uintptr_t)range->pr_off;
        }
    }
    return nearest;
}

static uint64_t load(const void *bucket, size_t bytes)
{
    if (bytes == sizeof(uint16_t))
        return *(const uint16_t *)bucket;
    return bytes == sizeof(uint32_t) ? *(const uint32_t *)bucket : *(const uint64_t *)bucket;
}

/* A full bucket stays full. */
static void store(void *bucket, size_t bytes, uint64_t value)
{
    if (bytes == sizeof(uint16_t))
        *(uint16_t *)bucket = value > UINT16_MAX ? UINT16_MAX : (uint16_t)value;
    else if (bytes == sizeof(uint32_t))
        *(uint32_t *)bucket = value > UINT32_MAX ? UINT32_MAX : (uint32_t)value;
    else
        *(uint64_t *)bucket = value;
}

void mt_papi_profile_sample(mt_papi_profile *profile, uintptr_t address, uint64_t weight)
{
    void *bucket = bucket_of(profile, address);
    if (!bucket)
        return;
    size_t bytes = bucket_bytes(profile->flags);
    uint64_t count = load(bucket, bytes);
    if (profile->flags & PAPI_PROFIL_RANDOM && rand_r(&profile->random) % 4 == 0)
        return;
    /* The fuller a bucket, the fewer samples it takes: from all when empty to none at 65536. */
    if (profile->flags & PAPI_PROFIL_COMPRESS && (rand_r(&profile->random) & 0xffffU) < count)
        return;
    store(bucket, bytes, count + (profile->flags & PAPI_PROFIL_WEIGHTED ? weight : 1));
}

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
        if (ranges[i].pr_scale < SMALLEST_SCALE || ranges[i].pr_scale > LARGEST_SCALE)
            return mt_papi_refuse(PAPI_EINVAL, "a scale must be from %d to %#x", SMALLEST_SCALE,
                                  LARGEST_SCALE);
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
