/* The description of one event. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/presets/table.h"
#include "papi/components.h"
#include "papi/events.h"

#define PUT(field, text) snprintf(field, sizeof(field), "%.*s", (int)sizeof(field) - 1, text)

_Static_assert(MT_MAX_TERMS <= PAPI_MAX_INFO_TERMS, "the description holds any formula");

static const char *derivation(const mt_formula *formula)
{
    size_t added = 0, subtracted = 0;
    for (size_t i = 0; i < formula->count; i++) {
        added += formula->factors[i] == 1;
        subtracted += formula->factors[i] == -1;
    }
    if (added == formula->count)
        return added == 1 ? "NOT_DERIVED" : "DERIVED_ADD";
    if (added == 1 && formula->factors[0] == 1 && added + subtracted == formula->count)
        return "DERIVED_SUB";
    return "DERIVED_POSTFIX";
}

/* N0 + 2 N1 - N2 is "N0|N1|2|*|+|N2|-|". */
static void write_postfix(const mt_formula *formula, char *text, size_t size)
{
    for (size_t i = 0; i < formula->count; i++) {
        int factor = formula->factors[i];
        char product[32] = "";
        if (abs(factor) != 1)
            snprintf(product, sizeof product, "%d|*|", abs(factor));
        const char *operation = factor < 0 ? "-|" : "+|";
        size_t used = strlen(text);
        snprintf(text + used, size - used, "N%zu|%s%s", i, product, i ? operation : "");
    }
}

static void write_steps(const mt_expression *expression, char *text, size_t size)
{
    for (size_t i = 0; i < expression->count; i++) {
        const mt_step *step = &expression->steps[i];
        size_t used = strlen(text);
        if (step->kind == MT_STEP_TERM)
            snprintf(text + used, size - used, "N%zu|", step->term);
        else if (step->kind == MT_STEP_NUMBER)
            snprintf(text + used, size - used, "%.15g|", step->number);
        else
            snprintf(text + used, size - used, "%c|", step->kind);
    }
}

/* Programs take a `count` of 0 to mean that the event is not available. */
static int describe_derived(const mt_event *event, PAPI_event_info_t *info)
{
    const mt_user_event *definition = mt_event_definition(event);
    if (mt_event_is_preset(event)) {
        const mt_preset *preset = &mt_presets[mt_event_preset_index(event)];
        PUT(info->short_descr, preset->short_description);
        info->event_type = preset->groups;
    }
    if (definition && *definition->short_description)
        PUT(info->short_descr, definition->short_description);
    PUT(info->derived, "NOT_DERIVED");
    const mt_formula *formula;
    if (mt_event_formula(event, &formula) != MT_OK || mt_papi_try(event) != MT_OK)
        return PAPI_OK;

    info->count = (unsigned)formula->count;
    PUT(info->note, formula->note);
    PUT(info->derived, derivation(formula));
    bool is_postfix = strcmp(info->derived, "DERIVED_POSTFIX") == 0;
    if (is_postfix && definition)
        write_steps(&definition->expression, info->postfix, sizeof info->postfix);
    else if (is_postfix)
        write_postfix(formula, info->postfix, sizeof info->postfix);
    for (size_t i = 0; i < formula->count; i++) {
        const mt_event *term;
        MT_PAPI_TRY(mt_papi_result(mt_event_of_counter(formula->counters[i], &term)));
        MT_PAPI_TRY(mt_papi_code(term, (int *)&info->code[i]));
        PUT(info->name[i], mt_event_name(term));
    }
    return PAPI_OK;
}

static void describe_native(const mt_counter *counter, PAPI_event_info_t *info)
{
    const char *mask = mt_papi_mask_description((int)info->event_code);
    if (mask)
        snprintf(info->long_descr, sizeof info->long_descr, "%s, masks:%s", counter->description,
                 mask);
    PUT(info->short_descr, counter->description);
    if (counter->scale > 1)
        snprintf(info->units, sizeof info->units, "%llu %s", (unsigned long long)counter->scale,
                 counter->unit);
    else
        PUT(info->units, counter->unit);
    if (counter->flags & MT_COUNTER_NODE)
        info->location = PAPI_LOCATION_UNCORE;
    if (counter->flags & MT_COUNTER_GAUGE) {
        info->value_type = PAPI_VALUETYPE_ABSOLUTE;
        info->timescope = PAPI_TIMESCOPE_POINT;
    }
}

int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
    MT_PAPI_NEED(info);
    if (!(code & PAPI_UE_MASK))
        return mt_papi_fail(PAPI_ENOTPRESET);
    const mt_event *event;
    MT_PAPI_TRY(mt_papi_event(code, &event));
    *info = (PAPI_event_info_t){.event_code = (unsigned)code,
                                .component_index = mt_papi_component_of(event)};
    PUT(info->symbol, mt_event_name(event));
    PUT(info->long_descr, mt_event_description(event));
    if (!mt_event_counter(event))
        return describe_derived(event, info);
    describe_native(mt_event_counter(event), info);
    return PAPI_OK;
}
