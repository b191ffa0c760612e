/* Arithmetic over counts, for events that are more than a weighted sum. */
#ifndef MT_CORE_EXPRESSION_H
#define MT_CORE_EXPRESSION_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum { MT_MAX_TERMS = 12, MT_MAX_STEPS = 128 };

/* The other kinds are the characters + - * and /. */
enum { MT_STEP_TERM = 'N', MT_STEP_NUMBER = '0' };

typedef struct {
    char kind;
    size_t term;
    double number;
} mt_step;

/* In postfix order. */
typedef struct {
    size_t count;
    mt_step steps[MT_MAX_STEPS];
} mt_expression;

mt_status mt_expression_append(mt_expression *expression, mt_step step);

/* The rest take only expressions that pass this: each operator has its operands, and one is left.
 */
mt_status mt_expression_check(const mt_expression *expression);

/* Toward zero, and 0 if it divides by 0. Safe in a signal handler. */
int64_t mt_expression_value(const mt_expression *expression, const int64_t terms[MT_MAX_TERMS]);

/* Whether it is a sum of its terms, each times a whole factor. */
bool mt_expression_factors(const mt_expression *expression, int factors[MT_MAX_TERMS]);

#endif
