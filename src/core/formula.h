/* How an event is counted. */
#ifndef MT_CORE_FORMULA_H
#define MT_CORE_FORMULA_H

#include "components/component.h"
#include "core/expression.h"

/* An event's value is the sum of its terms' counts, each times its factor. */
typedef struct {
    size_t count;
    const mt_counter *counters[MT_MAX_TERMS];
    int factors[MT_MAX_TERMS];
    const char *note; /* a preset's caveat, or "" */
    /* Only a user's events have these. */
    bool is_signed; /* a difference below 0 is meant, and no error of measurement */
    const mt_expression *expression; /* in place of the factors, if it is no such sum */
} mt_formula;

#endif
