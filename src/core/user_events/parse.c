#include "core/user_events/parse.h"

#include <ctype.h>
#include <float.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_BRACKET = 32 };

typedef struct {
    const char *rest;
    mt_expression *expression;
    int depth;
} parser;

static char peek(parser *at, const char *blanks)
{
    at->rest += strspn(at->rest, blanks);
    return *at->rest;
}

static mt_status fail_at(const parser *at, const char *wanted)
{
    if (!*at->rest)
        return mt_fail(MT_ERR_INVALID, "the formula ends where %s should come", wanted);
    return mt_fail(MT_ERR_INVALID, "the formula has '%.20s' where %s should come", at->rest,
                   wanted);
}

/* With a point, whatever the program's locale. */
static mt_status take_number(parser *at)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return mt_fail_memory();
    char *end;
    double number = strtod_l(at->rest, &end, plain);
    freelocale(plain);
    if (end == at->rest || !(number >= -DBL_MAX && number <= DBL_MAX))
        return fail_at(at, "a number");
    if (*end == ',')
        return mt_fail(MT_ERR_INVALID,
                       "the formula has '%.20s': write a number with a point for "
                       "its fraction, and nothing between its thousands",
                       at->rest);
    at->rest = end;
    return mt_expression_append(at->expression, (mt_step){MT_STEP_NUMBER, 0, number});
}

static mt_status take_operand(parser *at)
{
    if (toupper((unsigned char)at->rest[0]) == 'N' && isdigit((unsigned char)at->rest[1])) {
        char *end;
        size_t term = strtoul(at->rest + 1, &end, 10);
        at->rest = end;
        return mt_expression_append(at->expression, (mt_step){MT_STEP_TERM, term, 0});
    }
    if (!isdigit((unsigned char)*at->rest) && *at->rest != '.')
        return fail_at(at, "N0, N1... or a number");
    return take_number(at);
}

static mt_status put_operator(const parser *at, char kind)
{
    return mt_expression_append(at->expression, (mt_step){.kind = kind});
}

mt_status mt_parse_postfix(const char *text, mt_expression *expression)
{
    parser at = {text, expression, 0};
    expression->count = 0;
    for (char next; (next = peek(&at, " \t|"));) {
        if (next == '-' && isdigit((unsigned char)at.rest[1]))
            MT_TRY(take_number(&at));
        else if (strchr("+-*/", next))
            MT_TRY(put_operator(&at, *at.rest++));
        else
            MT_TRY(take_operand(&at));
    }
    return mt_expression_check(expression);
}

static mt_status take_chain(parser *at, const char *operators);

/* NOLINTBEGIN(misc-no-recursion): brackets nest, to a limit */
static mt_status take_factor(parser *at)
{
    char next = peek(at, " \t");
    if (next != '(' && next != '-' && next != '+')
        return take_operand(at);
    if (++at->depth > DEEPEST_BRACKET)
        return mt_fail(MT_ERR_LIMIT, "a formula nests at most %d deep", DEEPEST_BRACKET);
    at->rest++;
    if (next == '(') {
        MT_TRY(take_chain(at, "+-"));
        if (peek(at, " \t") != ')')
            return fail_at(at, "an operator or ')'");
        at->rest++;
    } else {
        MT_TRY(mt_expression_append(at->expression, (mt_step){.kind = MT_STEP_NUMBER}));
        MT_TRY(take_factor(at));
        MT_TRY(put_operator(at, next));
    }
    at->depth--;
    return MT_OK;
}

/* A sum of products, or a product of factors. */
static mt_status take_chain(parser *at, const char *operators)
{
    for (char kind = 0;; kind = *at->rest++) {
        MT_TRY(*operators == '+' ? take_chain(at, "*/") : take_factor(at));
        if (kind)
            MT_TRY(put_operator(at, kind));
        if (!peek(at, " \t") || !strchr(operators, *at->rest))
            return MT_OK;
    }
}
/* NOLINTEND(misc-no-recursion) */

mt_status mt_parse_infix(const char *text, mt_expression *expression)
{
    parser at = {text, expression, 0};
    expression->count = 0;
    MT_TRY(take_chain(&at, "+-"));
    return *at.rest ? fail_at(&at, "an operator") : MT_OK;
}
