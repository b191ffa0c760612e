#include "core/event.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/hash_map.h"
#include "base/text.h"
#include "components/process.h"
#include "core/preset.h"
#include "core/suggestion.h"

enum { NAME_SIZE = 1024 };

/* A preset is known by its place in `presets`. */
struct mt_event {
    const mt_counter *counter;
    const mt_formula *formula;
    _Atomic(const mt_user_event *) definition;
};

typedef struct {
    mt_event event;
    mt_formula formula;
} native;

typedef struct {
    const mt_counter *key;
    native *native;
} native_row;

typedef struct {
    const char *name, *reason;
} absence;

static mt_event presets[MT_PRESET_COUNT];
/* Under mt_process_lock. */
static MT_HASH_MAP(native_row) natives;
static MT_ARRAY(mt_event *) users;
static MT_ARRAY(absence) absences;

const mt_event *mt_event_preset(size_t index)
{
    return index < MT_PRESET_COUNT ? &presets[index] : NULL;
}

bool mt_event_is_preset(const mt_event *event)
{
    return (uintptr_t)event - (uintptr_t)presets < sizeof presets;
}

size_t mt_event_preset_index(const mt_event *preset)
{
    return (size_t)(preset - presets);
}

static native *make_native(const mt_counter *counter)
{
    native *made = malloc(sizeof *made);
    if (made)
        *made = (native){{.counter = counter, .formula = &made->formula},
                         {.count = 1, .counters = {counter}, .factors = {1}, .note = ""}};
    return made;
}

mt_status mt_event_of_counter(const mt_counter *counter, const mt_event **event)
{
    mt_process_lock();
    native_row *row = mt_hash_at(&natives, counter);
    if (row && !row->native)
        row->native = make_native(counter);
    const native *found = row ? row->native : NULL;
    mt_process_unlock();
    if (!found)
        return mt_fail_memory();
    *event = &found->event;
    return MT_OK;
}

const mt_event *mt_event_of_user(size_t index)
{
    mt_process_lock();
    const mt_event *event = index < users.count ? users.rows[index] : NULL;
    mt_process_unlock();
    return event;
}

/* A preset or a user's event, or NULL. */
static mt_event *find_derived(const char *name)
{
    for (size_t i = 0; i < MT_PRESET_COUNT; i++)
        if (!strcasecmp(name, mt_presets[i].name))
            return &presets[i];
    mt_event *found = NULL;
    mt_process_lock();
    for (size_t i = 0; i < users.count && !found; i++)
        if (!strcasecmp(name, mt_event_name(users.rows[i])))
            found = users.rows[i];
    mt_process_unlock();
    return found;
}

static mt_event *add_user(void)
{
    mt_event *event = calloc(1, sizeof *event);
    mt_event **row = event ? mt_array_push(&users) : NULL;
    if (row)
        return *row = event;
    free(event);
    return NULL;
}

mt_status mt_event_define(const mt_user_event *definition)
{
    mt_process_lock();
    mt_event *event = find_derived(definition->name) ?: add_user();
    if (event)
        event->definition = definition;
    mt_process_unlock();
    return event ? MT_OK : mt_fail_memory();
}

mt_status mt_event_explain_absence(const char *name, const char *reason)
{
    mt_process_lock();
    absence *row = mt_array_push(&absences);
    if (row)
        *row = (absence){name, reason};
    mt_process_unlock();
    return row ? MT_OK : mt_fail_memory();
}

static const char *reason_for_absence(const char *name)
{
    const char *reason = NULL;
    mt_process_lock();
    for (size_t i = 0; i < absences.count && !reason; i++)
        if (!strcasecmp(name, absences.rows[i].name))
            reason = absences.rows[i].reason;
    mt_process_unlock();
    return reason;
}

const mt_user_event *mt_event_definition(const mt_event *event)
{
    return event->definition;
}

static void offer_derived(mt_suggestion *suggestion)
{
    const mt_event *event;
    for (size_t i = 0; (event = mt_event_preset(i)); i++)
        mt_suggestion_offer(suggestion, mt_event_name(event));
    for (size_t i = 0; (event = mt_event_of_user(i)); i++)
        mt_suggestion_offer(suggestion, mt_event_name(event));
}

/* Looks only in the component that the name belongs to: probing another may run a command. */
static mt_status fail_unknown_counter(const mt_component *component, const char *name)
{
    mt_suggestion suggestion = {.typed = name};
    const mt_counter *counter;
    if (!strchr(name, ':'))
        offer_derived(&suggestion);
    for (size_t i = 0; (counter = component->list(i)); i++)
        mt_suggestion_offer(&suggestion, counter->name);
    return mt_suggestion_fail(&suggestion);
}

/* A name without ":::" is the first component's, unless it begins with another's name and ':'. */
static mt_status find_component(const char *name, const mt_component **component)
{
    char prefix[NAME_SIZE];
    size_t length = strcspn(name, ":");
    snprintf(prefix, sizeof prefix, "%.*s", (int)length, name);
    mt_suggestion suggestion = {.typed = prefix};
    for (const mt_component *const *each = mt_components; *each; each++) {
        *component = *each;
        if (name[length] && strcasecmp(prefix, (*each)->name) == 0)
            return MT_OK;
        mt_suggestion_offer(&suggestion, (*each)->name);
    }
    *component = mt_components[0];
    if (strncmp(name + length, ":::", 3) != 0)
        return MT_OK;
    return mt_fail(MT_ERR_NOT_FOUND, "unknown component in '%s'; the nearest is %s", name,
                   suggestion.nearest);
}

mt_status mt_event_find(const char *name, const mt_event **event)
{
    char copy[NAME_SIZE];
    if ((size_t)snprintf(copy, sizeof copy, "%s", name) >= sizeof copy)
        return mt_fail(MT_ERR_NOT_FOUND, "unknown event: no name is longer than %d bytes",
                       NAME_SIZE - 1);
    name = mt_text_trim(copy);
    if (!*name)
        return mt_fail(MT_ERR_NOT_FOUND, "the event's name is empty");
    const mt_event *derived = find_derived(name);
    if (derived) {
        *event = derived;
        return MT_OK;
    }
    if (strncasecmp(name, "PAPI_", strlen("PAPI_")) == 0) {
        mt_suggestion suggestion = {.typed = name};
        offer_derived(&suggestion);
        return mt_suggestion_fail(&suggestion);
    }

    const mt_component *component;
    const mt_counter *counter;
    MT_TRY(find_component(name, &component));
    mt_status status = component->find(name, &counter);
    if (status == MT_ERR_NOT_FOUND) {
        const char *reason = reason_for_absence(name);
        return reason ? mt_fail(MT_ERR_UNAVAILABLE, "%s", reason)
                      : fail_unknown_counter(component, name);
    }
    return status == MT_OK ? mt_event_of_counter(counter, event) : status;
}

const char *mt_event_name(const mt_event *event)
{
    if (mt_event_is_preset(event))
        return mt_presets[event - presets].name;
    return event->counter ? event->counter->name : event->definition->name;
}

const char *mt_event_unit(const mt_event *event)
{
    return event->counter ? event->counter->unit : "";
}

const char *mt_event_description(const mt_event *event)
{
    const mt_user_event *definition = event->definition;
    if (mt_event_is_preset(event) && !(definition && *definition->description))
        return mt_presets[event - presets].description;
    if (event->counter)
        return event->counter->description;
    return *definition->description ? definition->description : definition->short_description;
}

const mt_counter *mt_event_counter(const mt_event *event)
{
    return event->counter;
}

mt_status mt_event_formula(const mt_event *event, const mt_formula **formula)
{
    const mt_user_event *definition = event->definition;
    *formula = definition ? &definition->formula : event->formula;
    if (definition)
        return definition->refusal ? mt_fail(MT_ERR_UNAVAILABLE, "%s", definition->refusal) : MT_OK;
    return event->counter ? MT_OK : mt_preset_formula(mt_event_preset_index(event), formula);
}
