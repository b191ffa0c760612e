#include "core/event.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "base/text.h"
#include "core/event_private.h"
#include "core/event_set.h"
#include "core/process.h"

enum { NAME_SIZE = 1024 };

typedef struct {
    mt_event event;
    UT_hash_handle hh; /* by counter */
} native_event;

static native_event *natives;

mt_status mt_event_of_counter(const mt_counter *counter, const mt_event **event)
{
    native_event *native;
    mt_process_lock();
    HASH_FIND_PTR(natives, &counter, native);
    if (!native && (native = calloc(1, sizeof *native))) {
        native->event = (mt_event){counter, {1, {counter}, {1}, ""}};
        HASH_ADD_PTR(natives, event.counter, native);
        if (!native->hh.tbl) {
            free(native);
            native = NULL;
        }
    }
    mt_process_unlock();
    if (!native)
        return mt_fail_memory();
    *event = &native->event;
    return MT_OK;
}

void mt_suggestion_offer(mt_suggestion *suggestion, const char *known)
{
    const char *bare = strrchr(known, ':');
    bool typed_bare = bare && !strchr(suggestion->typed, ':');
    size_t distance = mt_text_distance(suggestion->typed, typed_bare ? bare + 1 : known);
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = known;
        suggestion->distance = distance;
    }
}

mt_status mt_suggestion_fail(const mt_suggestion *suggestion)
{
    if (!suggestion->nearest)
        return mt_fail(MT_ERR_NOT_FOUND, "unknown event '%s'", suggestion->typed);
    return mt_fail(MT_ERR_NOT_FOUND, "unknown event '%s'; the nearest is %s", suggestion->typed,
                   suggestion->nearest);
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
        return mt_preset_find(name, event);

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
    return event->counter ? event->counter->name : mt_preset_symbol(event);
}

const char *mt_event_unit(const mt_event *event)
{
    return event->counter ? event->counter->unit : "";
}

const char *mt_event_description(const mt_event *event)
{
    return event->counter ? event->counter->description : mt_preset_description(event);
}

const mt_counter *mt_event_counter(const mt_event *event)
{
    return event->counter;
}

mt_status mt_event_formula(const mt_event *event, const mt_formula **formula)
{
    *formula = &event->formula;
    return event->counter ? MT_OK : mt_preset_resolve(event);
}

mt_status mt_event_try(const mt_event *event)
{
    mt_event_set *set;
    MT_TRY(mt_event_set_create(&set));
    mt_status status = mt_event_set_add(set, event);
    mt_event_set_destroy(set);
    return status;
}
