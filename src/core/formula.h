/* How an event is counted. */
#ifndef MT_CORE_FORMULA_H
#define MT_CORE_FORMULA_H

#include "components/component.h"

enum { MT_MAX_TERMS = 8 };

/* An event's value is the sum of its terms' counts, each times its factor. */
typedef struct {
    size_t count;
    const mt_counter *counters[MT_MAX_TERMS];
    int factors[MT_MAX_TERMS];
    const char *note; /* a preset's caveat, or "" */
} mt_formula;

#endif
