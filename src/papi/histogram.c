#include "papi/histogram.h"

#include <stdlib.h>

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
    if (!range->pr_off && range->pr_scale == MT_PAPI_SMALLEST_SCALE)
        return range->pr_size == 1 || range->pr_size >= bytes ? range->pr_base : NULL;
    uint64_t scaled;
    if (address < (uintptr_t)range->pr_off ||
        __builtin_mul_overflow(address - (uintptr_t)range->pr_off, range->pr_scale, &scaled) ||
        scaled >> MT_PAPI_SCALE_BITS >= range->pr_size / bytes)
        return NULL;
    return (char *)range->pr_base + (scaled >> MT_PAPI_SCALE_BITS) * bytes;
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
