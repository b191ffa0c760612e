#include "core/event.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/hash_map.h"
#include "base/text.h"
#include "components/process.h"
#include "core/preset.h"

enum { NAME_SIZE = 1024 };

/* A preset's is empty, and is known by its place in `presets`. */
struct mt_event {
    const mt_counter *counter;
    const mt_formula *formula;
};

typedef struct {
    mt_event event;
    mt_formula formula;
} native;

typedef struct {
    const mt_counter *key;
    native *native;
} native_row;

static mt_event presets[MT_PRESET_COUNT];
static MT_HASH_MAP(native_row) natives; /* under mt_process_lock */

const mt_event *mt_event_preset(size_t index)
{
    return index < MT_PRESET_COUNT ? &presets[index] : NULL;
}

size_t mt_event_preset_index(const mt_event *preset)
{
    return (size_t)(preset - presets);
}

static native *make_native(const mt_counter *counter)
{
    native *made = malloc(sizeof *made);
    if (made)
        *made = (native){{counter, &made->formula}, {1, {counter}, {1}, ""}};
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

static mt_status find_preset(const char *name, const mt_event **event)
{
    size_t index = 0;
    MT_TRY(mt_preset_find(name, &index));
    *event = &presets[index];
    return MT_OK;
}

/* Looks only in the component that the name belongs to: probing another may run a command. */
static mt_status fail_unknown_counter(const mt_component *component, const char *name)
{
    mt_suggestion suggestion = {.typed = name};
    const mt_counter *counter;
    if (!strchr(name, ':'))
        mt_suggestion_offer_presets(&suggestion);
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
    if (strncasecmp(name, "PAPI_", strlen("PAPI_")) == 0)
        return find_preset(name, event);

    const mt_component *component;
    const mt_counter *counter;
    MT_TRY(find_component(name, &component));
    mt_status status = component->find(name, &counter);
    if (status == MT_ERR_NOT_FOUND)
        return fail_unknown_counter(component, name);
    return status == MT_OK ? mt_event_of_counter(counter, event) : status;
}

const char *mt_event_name(const mt_event *event)
{
    return event->counter ? event->counter->name : mt_presets[event - presets].name;
}

const char *mt_event_unit(const mt_event *event)
{
    return event->counter ? event->counter->unit : "";
}

const char *mt_event_description(const mt_event *event)
{
    return event->counter ? event->counter->description : mt_presets[event - presets].description;
}

const mt_counter *mt_event_counter(const mt_event *event)
{
    return event->counter;
}

mt_status mt_event_formula(const mt_event *event, const mt_formula **formula)
{
    *formula = event->formula;
    return event->counter ? MT_OK : mt_preset_formula(mt_event_preset_index(event), formula);
}
