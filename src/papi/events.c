#include "papi/events.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/hash_map.h"
#include "components/perf_event/perf_event.h"
#include "components/process.h"
#include "core/presets/table.h"
#include "papi/components.h"
#include "papi/level.h"

/* Where enumeration met an event, and so where it goes on. */
typedef struct {
    const mt_counter *listed; /* the event, or the one that it is a unit mask of; NULL if unmet */
    size_t next_listed, next_qualifier;
    const char *mask_description;
} position;

typedef struct {
    const mt_event *event;
    int code;
    position position;
} native;

typedef struct {
    const mt_event *key;
    size_t index;
} native_index;

/* Under mt_process_lock. */
static MT_ARRAY(native) by_code;
static MT_HASH_MAP(native_index) by_event;

static native *intern(const mt_event *event)
{
    native_index *known = mt_hash_find(&by_event, event);
    if (known)
        return &by_code.rows[known->index];
    if (!mt_array_reserve(&by_code, by_code.count) || !(known = mt_hash_at(&by_event, event)))
        return NULL;
    known->index = by_code.count++;
    native *added = &by_code.rows[known->index];
    *added = (native){.event = event, .code = PAPI_NATIVE_MASK | (int)known->index};
    return added;
}

static int code_at(const mt_event *event, const position *met, int *code)
{
    mt_process_lock();
    native *found = intern(event);
    if (found && met)
        found->position = *met;
    if (found)
        *code = found->code;
    mt_process_unlock();
    return found ? PAPI_OK : mt_papi_fail(PAPI_ENOMEM);
}

/* The presets that PAPI lacks get codes as native events do. */
int mt_papi_code(const mt_event *event, int *code)
{
    if (mt_event_is_preset(event) && mt_event_preset_index(event) < MT_PAPI_PRESET_COUNT) {
        *code = PAPI_PRESET_MASK | (int)mt_event_preset_index(event);
        return PAPI_OK;
    }
    if (mt_event_counter(event) || mt_event_is_preset(event))
        return code_at(event, NULL, code);
    size_t index = 0;
    while (mt_event_of_user(index) != event)
        index++;
    *code = PAPI_UE_MASK | (int)index;
    return PAPI_OK;
}

/* Its `event` is NULL if there is none. */
static native native_of(int code)
{
    size_t index = (size_t)(code & PAPI_UE_AND_MASK);
    mt_process_lock();
    native found = IS_NATIVE(code) && index < by_code.count ? by_code.rows[index] : (native){0};
    mt_process_unlock();
    return found;
}

const char *mt_papi_mask_description(int code)
{
    return native_of(code).position.mask_description;
}

int mt_papi_event(int code, const mt_event **event)
{
    size_t index = (size_t)(code & PAPI_UE_AND_MASK);
    if (IS_PRESET(code))
        *event = index < MT_PAPI_PRESET_COUNT ? mt_event_preset(index) : NULL;
    else
        *event = IS_USER_DEFINED(code) ? mt_event_of_user(index) : native_of(code).event;
    if (*event)
        return PAPI_OK;
    bool is_past_presets =
        IS_PRESET(code) && (code & PAPI_PRESET_AND_MASK) >= PAPI_MAX_PRESET_EVENTS;
    return mt_papi_refuse(is_past_presets ? PAPI_ENOTPRESET : PAPI_ENOEVNT,
                          "no event has the code %#x", (unsigned)code);
}

int PAPI_event_name_to_code(const char *name, int *code)
{
    MT_PAPI_NEED(name);
    MT_PAPI_NEED(code);
    MT_PAPI_TRY(mt_papi_need_init());
    const mt_event *event;
    mt_status status = mt_event_find(name, &event);
    if (status != MT_OK)
        return mt_papi_report(status == MT_ERR_NO_MEMORY ? PAPI_ENOMEM : PAPI_ENOEVNT);
    return mt_papi_code(event, code);
}

int PAPI_event_code_to_name(int code, char *name)
{
    MT_PAPI_NEED(name);
    const mt_event *event;
    MT_PAPI_TRY(mt_papi_event(code, &event));
    if (snprintf(name, PAPI_MAX_STR_LEN, "%s", mt_event_name(event)) >= PAPI_MAX_STR_LEN)
        return mt_papi_refuse(PAPI_EBUF, "the name is too long; PAPI_get_event_info has it whole");
    return PAPI_OK;
}

int PAPI_get_event_component(int code)
{
    const mt_event *event;
    MT_PAPI_TRY(mt_papi_event(code, &event));
    return mt_papi_component_of(event);
}

mt_status mt_papi_try(const mt_event *event)
{
    mt_group_options options =
        mt_papi_group_options(mt_papi_default_scope(mt_papi_component_of(event)));
    mt_event_set *set;
    MT_TRY(mt_event_set_create(&set));
    mt_status status = mt_event_set_configure(set, &options);
    if (status == MT_OK)
        status = mt_event_set_add(set, event);
    mt_event_set_destroy(set);
    return status;
}

int PAPI_query_event(int code)
{
    MT_PAPI_TRY(mt_papi_need_init());
    const mt_event *event;
    MT_PAPI_TRY(mt_papi_event(code, &event));
    MT_PAPI_TRY(mt_papi_need_enabled(mt_papi_component_of(event)));
    mt_status status = mt_papi_try(event);
    if (status != MT_OK)
        mt_error_set("cannot count %s: %s", mt_event_name(event), mt_error_text());
    return mt_papi_result(status);
}

int PAPI_query_named_event(const char *name)
{
    int code = PAPI_NULL;
    MT_PAPI_TRY(PAPI_event_name_to_code(name, &code));
    return PAPI_query_event(code);
}

/* The end of an enumeration is no failure, so the debug handler does not hear of it. */
enum { NO_MORE = PAPI_ENOEVNT };

static bool is_selected(size_t preset, int modifier)
{
    if (modifier == PAPI_PRESET_ENUM_AVAIL)
        return mt_papi_try(mt_event_preset(preset)) == MT_OK;
    if (modifier >= PAPI_PRESET_ENUM_MSC && modifier <= PAPI_PRESET_ENUM_FP)
        return mt_presets[preset].groups & 1U << modifier;
    return true;
}

static int next_preset(int *code, int modifier)
{
    size_t index = modifier == PAPI_ENUM_FIRST ? 0 : (size_t)(*code & PAPI_PRESET_AND_MASK) + 1;
    for (; index < MT_PAPI_PRESET_COUNT; index++)
        if (is_selected(index, modifier))
            return mt_papi_code(mt_event_preset(index), code);
    return NO_MORE;
}

static int next_of_user(int *code, int modifier)
{
    size_t index = modifier == PAPI_ENUM_FIRST ? 0 : (size_t)(*code & PAPI_UE_AND_MASK) + 1;
    for (const mt_event *event; (event = mt_event_of_user(index)); index++)
        if (modifier != PAPI_PRESET_ENUM_AVAIL || mt_papi_try(event) == MT_OK)
            return mt_papi_code(event, code);
    return NO_MORE;
}

static int listed_at(const mt_component *component, size_t index, int *code)
{
    const mt_counter *counter = component->list(index);
    const mt_event *event;
    if (!counter)
        return NO_MORE;
    MT_PAPI_TRY(mt_papi_result(mt_event_of_counter(counter, &event)));
    return code_at(event, &(position){.listed = counter, .next_listed = index + 1}, code);
}

static int next_mask(position at, int *code)
{
    mt_perf_qualifier qualifier;
    while (mt_perf_qualifier_at(at.listed, at.next_qualifier++, &qualifier)) {
        char name[PAPI_HUGE_STR_LEN];
        const mt_event *event;
        snprintf(name, sizeof name, "%s:%s", at.listed->name, qualifier.name);
        at.mask_description = qualifier.description;
        if (qualifier.is_mask && mt_event_find(name, &event) == MT_OK)
            return code_at(event, &at, code);
    }
    return NO_MORE;
}

/* Of an event that the program named instead of enumerating it. */
static position locate(const mt_counter *counter)
{
    position at = {.listed = counter};
    for (const mt_counter *each; (each = counter->component->list(at.next_listed++));)
        if (each == counter)
            break;
    return at;
}

static int next_native(int *code, int modifier)
{
    const mt_event *event;
    MT_PAPI_TRY(mt_papi_event(*code, &event));
    if (!mt_event_counter(event))
        return NO_MORE;
    position at = native_of(*code).position;
    if (!at.listed)
        at = locate(mt_event_counter(event));
    if (modifier == PAPI_ENUM_EVENTS)
        return listed_at(at.listed->component, at.next_listed, code);
    return modifier == PAPI_NTV_ENUM_UMASKS ? next_mask(at, code) : NO_MORE;
}

int PAPI_enum_cmp_event(int *code, int modifier, int component)
{
    MT_PAPI_NEED(code);
    MT_PAPI_TRY(mt_papi_need_init());
    MT_PAPI_TRY(mt_papi_need_enabled(component));
    if (modifier < PAPI_ENUM_EVENTS || modifier > PAPI_NTV_ENUM_GROUPS)
        return mt_papi_refuse(PAPI_EINVAL, "%d is no way to enumerate", modifier);
    if (IS_PRESET(*code))
        return component == 0 ? next_preset(code, modifier) : NO_MORE;
    if (IS_USER_DEFINED(*code))
        return next_of_user(code, modifier);
    if (!IS_NATIVE(*code))
        return mt_papi_refuse(PAPI_EINVAL, "begin with PAPI_PRESET_MASK or PAPI_NATIVE_MASK");
    if (modifier == PAPI_ENUM_FIRST)
        return listed_at(mt_components[component], 0, code);
    return next_native(code, modifier);
}

int PAPI_enum_event(int *code, int modifier)
{
    return PAPI_enum_cmp_event(code, modifier, 0);
}
