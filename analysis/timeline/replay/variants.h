/* The runs that are replayed side by side: one for each remedy, and the caller's scenario. */
#ifndef MT_TIMELINE_REPLAY_VARIANTS_H
#define MT_TIMELINE_REPLAY_VARIANTS_H

#include "timeline/tables/tables.h"

enum { MT_IN_SCENARIO = MT_REMEDY_COUNT, MT_VARIANT_COUNT };

/* A time in each. */
typedef struct {
    double ns[MT_VARIANT_COUNT];
} mt_variants;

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
