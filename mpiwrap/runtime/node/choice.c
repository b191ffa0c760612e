#include "runtime/node/choice.h"

#include <stdio.h>
#include <string.h>

enum { TRAFFIC = MT_COUNTER_SENT | MT_COUNTER_RECEIVED };

const mt_component *mt_choice_component(const char *event_name)
{
    for (const mt_component *const *each = mt_components; *each; each++) {
        size_t length = strlen((*each)->name);
        if (!strncasecmp(event_name, (*each)->name, length) && strchr(":", event_name[length]))
            return *each;
    }
    return mt_components[0];
}

/* The table's row of that name, which is added if need be. NULL if there is no room. */
static mt_node_event *row_for(mt_node_table *table, const char *name, uint32_t room)
{
    for (size_t i = 0; i < table->event_count; i++)
        if (!strcmp(table->events[i].name, name))
            return &table->events[i];
    if (table->event_count >= room) {
        snprintf(table->trouble, sizeof table->trouble,
                 "some counters are left out: a node samples at most %d", MT_NODE_MAX_EVENTS);
        return NULL;
    }
    mt_node_event *event = &table->events[table->event_count++];
    snprintf(event->name, sizeof event->name, "%s", name);
    return event;
}

static void describe(mt_node_event *event, const mt_counter *counter)
{
    snprintf(event->unit, sizeof event->unit, "%s", counter->unit);
    event->scale = counter->scale;
    event->bits = counter->bits;
    event->flags = counter->flags;
}

static void add_absent(mt_node_table *table, const char *name, bool is_requested)
{
    mt_node_event *event = row_for(table, name, MT_NODE_MAX_EVENTS);
    if (!event)
        return;
    event->is_requested |= is_requested;
    snprintf(event->absent, sizeof event->absent, "%s", mt_error_text());
}

/* One that was not named is the job's only if its device is. */
static void add_listed(mt_node_table *table, const mt_counter *counter, uint32_t room)
{
    uint32_t before = table->event_count;
    mt_node_event *event = row_for(table, counter->name, room);
    if (!event || table->event_count == before)
        return;
    describe(event, counter);
    event->is_unused = counter->component->mark_used != NULL;
}

/* A component's name alone asks for all its counters. */
static void add_all(mt_node_table *table, const mt_component *component)
{
    uint32_t first = table->event_count;
    const mt_counter *counter;
    if (component->probe() != MT_OK)
        add_absent(table, component->name, true);
    for (size_t i = 0; (counter = component->list(i)); i++)
        add_listed(table, counter, MT_NODE_MAX_EVENTS - MT_MAX_REQUESTED_EVENTS);
    for (uint32_t i = first; i < table->event_count; i++)
        table->events[i].is_requested = true;
}

static void add_requested(mt_node_table *table, const mt_component *component, const char *name)
{
    const mt_counter *counter;
    mt_node_event *event;
    if (!strcasecmp(name, component->name)) {
        add_all(table, component);
    } else if (component->find(name, &counter) != MT_OK) {
        add_absent(table, name, true);
    } else if ((event = row_for(table, counter->name, MT_NODE_MAX_EVENTS))) {
        describe(event, counter);
        event->is_requested = true;
        event->is_unused = false;
    }
}

/* Meters that are root's, or dead in a virtual machine, are no news to print in each job: the
 * report tells of them. */
static void tell_of_failure(mt_node_table *table, const mt_component *component)
{
    mt_status status = component->probe();
    if (status == MT_ERR_PERMISSION || (status != MT_OK && component->enable))
        add_absent(table, component->name, false);
    else if (status != MT_OK && status != MT_ERR_UNAVAILABLE)
        snprintf(table->trouble, sizeof table->trouble, "no %s counters: %s", component->name,
                 mt_error_text());
}

/* A command gives all its counters for the price of one, so none of them is put in the back. */
static void add_defaults(mt_node_table *table, const mt_component *component, bool in_background)
{
    if (component->is_present && !component->is_present())
        return;
    if (!in_background)
        tell_of_failure(table, component);
    /* Requests of later components must still find room. */
    uint32_t room = MT_NODE_MAX_EVENTS - (in_background ? 0 : MT_MAX_REQUESTED_EVENTS);
    const mt_counter *counter;
    const mt_counter *(*list)(size_t) =
        component->list_defaults ? component->list_defaults : component->list;
    for (size_t i = 0; (counter = list(i)); i++) {
        bool is_minor = !(counter->flags & TRAFFIC) && !component->runs_command;
        if (counter->flags & MT_COUNTER_DEFAULT && is_minor == in_background)
            add_listed(table, counter, room);
    }
}

static void add_source(const mt_node_shm *shm, mt_node_table *table, uint32_t index,
                       bool in_background, mt_node_reader *readers)
{
    const mt_component *component = mt_components[index];
    uint32_t first = table->event_count;
    for (size_t i = 0; i < shm->request_count && !in_background; i++)
        if (mt_choice_component(shm->requests[i]) == component)
            add_requested(table, component, shm->requests[i]);
    if (!component->is_local && index > 0) /* perf_event has no defaults, and is slow to list */
        add_defaults(table, component, in_background);
    if (table->event_count == first)
        return;

    mt_node_reader *reader = &readers[table->source_count];
    mt_node_source *source = &table->sources[table->source_count++];
    source->component = index;
    source->first_event = first;
    source->events = table->event_count - first;
    source->is_background = in_background;
    *reader = (mt_node_reader){.table = table, .source = source};
    static mt_node_reading readings[MT_NODE_TABLES]; /* too large for the application's stack */
    mt_series_begin(reader, &readings[table - shm->tables]);
    mt_series_schedule(source, shm->interval_ns);
    if (source->is_dropped && component->runs_command && !table->events[first].is_requested)
        snprintf(table->trouble, sizeof table->trouble, "no %s counters: %s", component->name,
                 mt_error_text());
}

void mt_choice_fill(mt_node_shm *shm, mt_node_table_kind kind,
                    mt_node_reader readers[MT_NODE_MAX_SOURCES])
{
    mt_node_table *table = &shm->tables[kind];
    for (int in_background = 0; in_background < 2; in_background++)
        for (uint32_t i = 0; mt_components[i] && table->source_count < MT_NODE_MAX_SOURCES; i++)
            if (mt_choice_table(mt_components[i]) == kind)
                add_source(shm, table, i, in_background, readers);
}
