#include "core/user_events/definition.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/text.h"
#include "core/user_events/parse.h"

enum { TYPE_FIELD = 2 };

typedef enum { SAME, ADD, SUB, PER_SECOND, ADD_PER_SECOND, COMPOUND, POSTFIX, INFIX } derivation;

static const struct {
    const char *name;
    size_t least_bases, most_bases;
} types[] = {
    [SAME] = {"NOT_DERIVED", 1, 1},
    [ADD] = {"DERIVED_ADD", 1, MT_MAX_FIELDS},
    [SUB] = {"DERIVED_SUB", 2, MT_MAX_FIELDS},
    [PER_SECOND] = {"DERIVED_PS", 2, 2},
    [ADD_PER_SECOND] = {"DERIVED_ADD_PS", 3, MT_MAX_FIELDS},
    [COMPOUND] = {"DERIVED_CMPD", 1, MT_MAX_FIELDS},
    [POSTFIX] = {"DERIVED_POSTFIX", 1, MT_MAX_FIELDS},
    [INFIX] = {"DERIVED_INFIX", 1, MT_MAX_FIELDS},
};

static mt_status find_type(char *name, derivation *type)
{
    for (char *gap = name; (gap = strpbrk(gap, " -"));)
        *gap = '_';
    *type = SAME;
    for (derivation each = SAME; each < MT_COUNT(types); each++)
        if (mt_text_distance(name, types[each].name) < mt_text_distance(name, types[*type].name))
            *type = each;
    if (strcasecmp(name, types[*type].name) != 0)
        return mt_fail(MT_ERR_INVALID, "'%s' is no type of event; the nearest is %s", name,
                       types[*type].name);
    return MT_OK;
}

/* The text that a field announces, or NULL if it announces none. */
static const char **text_for(mt_user_event *event, const char *field)
{
    return !strcasecmp(field, "LDESC")   ? &event->description
           : !strcasecmp(field, "SDESC") ? &event->short_description
           : !strcasecmp(field, "NOTE")  ? &event->formula.note
                                         : NULL;
}

/* A text with commas and without quotes comes as several fields. */
static mt_status read_texts(mt_user_event *event, char *const *fields, size_t count,
                            mt_text_pool **texts)
{
    for (size_t i = 0; i < count;) {
        const char **text = text_for(event, fields[i]);
        for (*text = ""; ++i < count && !text_for(event, fields[i]);) {
            if (!*fields[i])
                continue;
            mt_text_defuse(fields[i]);
            const char *joined =
                mt_pool_print(texts, "%s%s%s", *text, **text ? ", " : "", fields[i]);
            if (!joined)
                return mt_fail_memory();
            *text = joined;
        }
    }
    return MT_OK;
}

static mt_status put(mt_expression *expression, char kind, size_t term, double number)
{
    return mt_expression_append(expression, (mt_step){kind, term, number});
}

static mt_status put_chain(mt_expression *expression, size_t first, size_t end, char kind)
{
    for (size_t i = first; i < end; i++) {
        MT_TRY(put(expression, MT_STEP_TERM, i, 0));
        if (i > first)
            MT_TRY(put(expression, kind, 0, 0));
    }
    return MT_OK;
}

/* The first base of a rate is the cycles. */
static mt_status put_rate(mt_expression *expression, size_t bases, double cycles_per_second)
{
    MT_TRY(put_chain(expression, 1, bases, '+'));
    MT_TRY(put(expression, MT_STEP_NUMBER, 0, cycles_per_second));
    MT_TRY(put(expression, '*', 0, 0));
    MT_TRY(put(expression, MT_STEP_TERM, 0, 0));
    return put(expression, '/', 0, 0);
}

static mt_status express(derivation type, const char *formula, size_t bases,
                         double cycles_per_second, mt_expression *expression)
{
    switch (type) {
    case POSTFIX:
        return mt_parse_postfix(formula, expression);
    case INFIX:
        return mt_parse_infix(formula, expression);
    case PER_SECOND:
    case ADD_PER_SECOND:
        return put_rate(expression, bases, cycles_per_second);
    default:
        return put_chain(expression, 0, type == COMPOUND ? 1 : bases, type == SUB ? '-' : '+');
    }
}

static mt_status include(mt_formula *formula, const mt_counter *counter, size_t *term)
{
    for (*term = 0; *term < formula->count; ++*term)
        if (formula->counters[*term] == counter)
            return MT_OK;
    if (formula->count && counter->component != formula->counters[0]->component)
        return mt_fail(MT_ERR_INVALID, "%s and %s are of different components",
                       formula->counters[0]->name, counter->name);
    if (formula->count == MT_MAX_TERMS)
        return mt_fail(MT_ERR_LIMIT, "an event is made of at most %d native events", MT_MAX_TERMS);
    formula->counters[formula->count++] = counter;
    return MT_OK;
}

static mt_status put_counter(mt_user_event *event, const mt_counter *counter)
{
    size_t term;
    MT_TRY(include(&event->formula, counter, &term));
    return put(&event->expression, MT_STEP_TERM, term, 0);
}

/* Puts the base's own formula in its place. */
static mt_status put_base(mt_user_event *event, const mt_formula *base)
{
    for (size_t i = 0; base->expression && i < base->expression->count; i++) {
        mt_step step = base->expression->steps[i];
        MT_TRY(step.kind == MT_STEP_TERM ? put_counter(event, base->counters[step.term])
                                         : mt_expression_append(&event->expression, step));
    }
    for (size_t i = 0; !base->expression && i < base->count; i++) {
        MT_TRY(put_counter(event, base->counters[i]));
        if (base->factors[i] != 1) {
            MT_TRY(put(&event->expression, MT_STEP_NUMBER, 0, base->factors[i]));
            MT_TRY(put(&event->expression, '*', 0, 0));
        }
        if (i)
            MT_TRY(put(&event->expression, '+', 0, 0));
    }
    return MT_OK;
}

static mt_status find_base(const char *name, const mt_formula **formula)
{
    const mt_event *base;
    mt_status status = mt_event_find(name, &base);
    if (status == MT_OK)
        status = mt_event_formula(base, formula);
    if (status != MT_OK && status != MT_ERR_NOT_FOUND)
        mt_error_set("%s: %s", name, mt_error_text());
    return status;
}

static mt_status compose(mt_user_event *event, const mt_expression *written, char *const *names,
                         size_t count)
{
    for (size_t i = 0; i < written->count; i++)
        if (written->steps[i].kind == MT_STEP_TERM && written->steps[i].term >= count)
            return mt_fail(MT_ERR_INVALID, "the formula has N%zu, and its events are N0 to N%zu",
                           written->steps[i].term, count - 1);
    const mt_formula *bases[MT_MAX_FIELDS];
    for (size_t i = 0; i < count; i++)
        MT_TRY(find_base(names[i], &bases[i]));
    for (size_t i = 0; i < written->count; i++) {
        mt_step step = written->steps[i];
        MT_TRY(step.kind == MT_STEP_TERM ? put_base(event, bases[step.term])
                                         : mt_expression_append(&event->expression, step));
    }
    if (!event->formula.count)
        return mt_fail(MT_ERR_INVALID, "the formula uses no event");
    event->formula.is_signed = true;
    if (!mt_expression_factors(&event->expression, event->formula.factors)) {
        memset(event->formula.factors, 0, sizeof event->formula.factors);
        event->formula.expression = &event->expression;
    }
    return MT_OK;
}

mt_status mt_definition_read(mt_user_event *event, const mt_fields *fields,
                             double cycles_per_second, mt_text_pool **texts)
{
    event->description = event->short_description = event->formula.note = "";
    derivation type;
    if (fields->count <= TYPE_FIELD)
        return mt_fail(MT_ERR_INVALID, "its type, such as DERIVED_ADD, is missing");
    MT_TRY(find_type(fields->texts[TYPE_FIELD], &type));
    size_t at = TYPE_FIELD + 1, count = 0;
    const char *formula =
        (type == POSTFIX || type == INFIX) && at < fields->count ? fields->texts[at++] : "";
    char *names[MT_MAX_FIELDS];
    for (; at < fields->count && !text_for(event, fields->texts[at]); at++)
        if (*fields->texts[at]) /* a table has empty cells before its column of descriptions */
            names[count++] = fields->texts[at];
    MT_TRY(read_texts(event, fields->texts + at, fields->count - at, texts));
    if (count < types[type].least_bases || count > types[type].most_bases)
        return mt_fail(MT_ERR_INVALID, "%s takes %s %zu event%s, not %zu", types[type].name,
                       types[type].most_bases == MT_MAX_FIELDS ? "at least" : "exactly",
                       types[type].least_bases, types[type].least_bases == 1 ? "" : "s", count);

    mt_expression *written = calloc(1, sizeof *written);
    mt_status status =
        written ? express(type, formula, count, cycles_per_second, written) : mt_fail_memory();
    if (status == MT_OK)
        status = compose(event, written, names, count);
    free(written);
    return status;
}
