#include "core/expression.h"

#include <limits.h>

/* As deep as the stack of a sound expression can get. */
enum { DEEPEST = MT_MAX_STEPS / 2 + 1 };

static bool is_operand(const mt_step *step)
{
    return step->kind == MT_STEP_TERM || step->kind == MT_STEP_NUMBER;
}

mt_status mt_expression_append(mt_expression *expression, mt_step step)
{
    if (expression->count == MT_MAX_STEPS)
        return mt_fail(MT_ERR_LIMIT, "a formula has at most %d operands and operators",
                       MT_MAX_STEPS);
    expression->steps[expression->count++] = step;
    return MT_OK;
}

mt_status mt_expression_check(const mt_expression *expression)
{
    size_t depth = 0;
    for (const mt_step *step = expression->steps; step < expression->steps + expression->count;
         step++) {
        if (!is_operand(step) && depth < 2)
            return mt_fail(MT_ERR_INVALID, "the formula's '%c' lacks an operand", step->kind);
        depth = is_operand(step) ? depth + 1 : depth - 1;
    }
    if (depth != 1)
        return mt_fail(MT_ERR_INVALID, depth ? "the formula lacks an operator" : "no formula");
    return MT_OK;
}

static long double apply(char kind, long double left, long double right)
{
    return kind == '+'   ? left + right
           : kind == '-' ? left - right
           : kind == '*' ? left * right
                         : left / right;
}

static long double magnitude(long double value)
{
    return value < 0 ? -value : value;
}

/* A number like 0.7 is stored a little short, and 10 * 0.7 must not become 6. */
static int64_t whole_part(long double value)
{
    if (!(magnitude(value) < (long double)INT64_MAX))
        return value < 0 ? INT64_MIN : INT64_MAX;
    int64_t nearest = (int64_t)(value + (value < 0 ? -0.5L : 0.5L));
    return magnitude(value - (long double)nearest) <= magnitude(value) * 1e-15L ? nearest
                                                                                : (int64_t)value;
}

int64_t mt_expression_value(const mt_expression *expression, const int64_t terms[MT_MAX_TERMS])
{
    long double stack[DEEPEST] = {0};
    size_t depth = 0;
    for (const mt_step *step = expression->steps; step < expression->steps + expression->count;
         step++) {
        if (is_operand(step)) {
            stack[depth++] = step->kind == MT_STEP_TERM ? (long double)terms[step->term]
                                                        : (long double)step->number;
            continue;
        }
        depth--;
        if (step->kind == '/' && stack[depth] == 0)
            return 0;
        stack[depth - 1] = apply(step->kind, stack[depth - 1], stack[depth]);
    }
    return whole_part(stack[0]);
}

/* Whether no term is multiplied by another, or divides. */
static bool is_linear(const mt_expression *expression)
{
    bool varies[DEEPEST] = {0};
    size_t depth = 0;
    for (const mt_step *step = expression->steps; step < expression->steps + expression->count;
         step++) {
        if (is_operand(step)) {
            varies[depth++] = step->kind == MT_STEP_TERM;
            continue;
        }
        depth--;
        if (varies[depth] && (step->kind == '/' || (step->kind == '*' && varies[depth - 1])))
            return false;
        varies[depth - 1] |= varies[depth];
    }
    return true;
}

/* A large count shows a factor's fraction, which the value for a count of 1 would hide. */
bool mt_expression_factors(const mt_expression *expression, int factors[MT_MAX_TERMS])
{
    static const int64_t LARGE = INT64_C(1) << 31;
    int64_t terms[MT_MAX_TERMS] = {0};
    if (!is_linear(expression) || mt_expression_value(expression, terms) != 0)
        return false;
    for (size_t i = 0; i < MT_MAX_TERMS; i++) {
        terms[i] = LARGE;
        int64_t value = mt_expression_value(expression, terms);
        terms[i] = 1;
        int64_t factor = mt_expression_value(expression, terms);
        terms[i] = 0;
        if (factor < -INT_MAX || factor > INT_MAX || value != factor * LARGE)
            return false;
        factors[i] = (int)factor;
    }
    return true;
}
