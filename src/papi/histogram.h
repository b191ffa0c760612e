/* Histograms of the addresses at which an event overflows, as profil(3) makes them for time. */
#ifndef MT_PAPI_HISTOGRAM_H
#define MT_PAPI_HISTOGRAM_H

#include <papi.h>
#include <stddef.h>
#include <stdint.h>

/* A scale is a fraction of 2^17: at the largest, every address has its own bucket. */
enum {
    MT_PAPI_SCALE_BITS = 17,
    MT_PAPI_SMALLEST_SCALE = 2,
    MT_PAPI_LARGEST_SCALE = 1 << MT_PAPI_SCALE_BITS
};

typedef struct {
    PAPI_sprofil_t *ranges; /* NULL if the event is not profiled */
    size_t range_count;
    int flags;
    uint32_t random;
} mt_papi_profile;

/* For a signal handler. `weight` is the number of thresholds passed since the last sample. */
void mt_papi_profile_sample(mt_papi_profile *profile, uintptr_t address, uint64_t weight);

#endif
