/* The runs that are replayed side by side: one for each remedy, and the caller's scenario. */
#ifndef MT_TIMELINE_REPLAY_VARIANTS_H
#define MT_TIMELINE_REPLAY_VARIANTS_H

#include "timeline/tables/tables.h"

enum { MT_IN_SCENARIO = MT_REMEDY_COUNT, MT_VARIANT_COUNT };

/* A time in each. They are changed two at a time: reading a pair that was stored singly stalls the
 * processor. */
typedef double mt_time_pair __attribute__((vector_size(16), aligned(8)));
typedef union {
    double ns[MT_VARIANT_COUNT];
    mt_time_pair pairs[MT_VARIANT_COUNT / 2];
} mt_variants;
_Static_assert(MT_VARIANT_COUNT % 2 == 0, "the variants fill their pairs");

static inline __attribute__((always_inline)) void mt_variants_add(mt_variants *sums,
                                                                  const double ns[MT_VARIANT_COUNT])
{
#pragma GCC unroll 8
    for (size_t i = 0; i < MT_VARIANT_COUNT / 2; i++)
        sums->pairs[i] += (mt_time_pair){ns[2 * i], ns[2 * i + 1]};
}

static inline void mt_variants_delay(mt_variants *to, const mt_variants *from, double delay_ns)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < MT_VARIANT_COUNT / 2; i++)
        to->pairs[i] = from->pairs[i] + delay_ns;
}

static inline void mt_variants_clear(mt_variants *all)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < MT_VARIANT_COUNT / 2; i++)
        all->pairs[i] = (mt_time_pair){0};
}

/* Makes each at least the other's, plus a delay. */
static inline void mt_variants_include(mt_variants *restrict latest,
                                       const mt_variants *restrict other, double delay_ns)
{
    for (int i = 0; i < MT_VARIANT_COUNT; i++) {
        double ns = other->ns[i] + delay_ns;
        latest->ns[i] = ns > latest->ns[i] ? ns : latest->ns[i];
    }
}

#endif
