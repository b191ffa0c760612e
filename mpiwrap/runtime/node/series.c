#include "runtime/node/series.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/options.h"

enum { NS_PER_MS = 1000000, BACKGROUND_FACTOR = 8 };

static const mt_component *component_of(const mt_node_reader *reader)
{
    return mt_components[reader->source->component];
}

static mt_node_event *events_of(const mt_node_reader *reader)
{
    return &reader->table->events[reader->source->first_event];
}

mt_node_value mt_series_advance(const mt_node_event *event, mt_node_value before, uint64_t raw)
{
    uint64_t top = event->bits < 64 ? (UINT64_C(1) << event->bits) - 1 : UINT64_MAX;
    uint64_t rise = raw - before.raw;
    mt_node_value after = {.raw = raw, .flags = before.flags & ~MT_COUNT_DROPPED};
    bool saturates = event->flags & MT_COUNTER_SATURATES;
    if (event->flags & MT_COUNTER_GAUGE) {
        after.total = (int64_t)(raw * event->scale);
        return after;
    }
    if (raw < before.raw) {
        /* A fall that would take more than half the range is likelier someone's reset. */
        bool has_wrapped = !saturates && before.raw <= top && (rise & top) <= top / 2;
        rise = has_wrapped ? rise & top : raw;
        after.flags |= has_wrapped ? 0 : MT_COUNT_RESET;
    }
    if (saturates && raw == top)
        after.flags |= MT_COUNT_SATURATED;
    else if (raw > top && !(after.flags & MT_COUNT_RESET))
        after.flags &= ~MT_COUNT_SATURATED; /* it is wider than it seemed */
    after.total = (int64_t)((uint64_t)before.total + rise * event->scale);
    return after;
}

static mt_status open_events(const mt_component *component, const mt_node_event *events,
                             size_t count, void **group)
{
    const mt_counter *counters[MT_NODE_MAX_EVENTS];
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (!*events[i].absent)
            MT_TRY(component->find(events[i].name, &counters[found++]));
    if (!found)
        return mt_fail(MT_ERR_NOT_FOUND, "nothing to read");
    void *opened;
    MT_TRY(component->open(counters, found, NULL, &opened));
    mt_status status = component->enable ? component->enable(opened, true) : MT_OK;
    if (status == MT_OK)
        *group = opened;
    else
        component->close(opened);
    return status;
}

static mt_status read_alone(const mt_component *component, const mt_node_event *event,
                            uint64_t *raw)
{
    void *group;
    MT_TRY(open_events(component, event, 1, &group));
    mt_status status = component->read(group, raw);
    component->close(group);
    return status;
}

static mt_status read_together(mt_node_reader *reader, mt_node_reading *reading)
{
    const mt_component *component = component_of(reader);
    const mt_node_event *events = events_of(reader);
    size_t count = reader->source->events, place = 0;
    if (!reader->group)
        MT_TRY(open_events(component, events, count, &reader->group));
    reading->stamp.began_ns = mt_clock_node_ns(); /* opening is no part of the cost */
    MT_TRY(component->read(reader->group, reading->raw));
    reading->was_scaled = component->coverage && component->coverage(reader->group).scaled;
    for (size_t i = 0; i < count; i++)
        place += !*events[i].absent;
    for (size_t i = count; i--;) {
        reading->is_read[i] = !*events[i].absent;
        if (reading->is_read[i])
            reading->raw[i] = reading->raw[--place];
    }
    return MT_OK;
}

/* Whether one counter can be had again, and at a fair price, when its group fails. */
static bool is_separable(const mt_component *component)
{
    return !component->runs_command && !component->enable;
}

void mt_series_read(mt_node_reader *reader, mt_boundary boundary, mt_node_reading *reading)
{
    reading->stamp = (mt_node_stamp){.began_ns = mt_clock_node_ns(), .boundary = boundary};
    reading->failure[0] = '\0';
    reading->was_scaled = false;
    if (read_together(reader, reading) != MT_OK) {
        const mt_component *component = component_of(reader);
        const mt_node_event *events = events_of(reader);
        snprintf(reading->failure, sizeof reading->failure, "%s", mt_error_text());
        for (size_t i = 0; i < reader->source->events; i++)
            reading->is_read[i] = is_separable(component) && !*events[i].absent &&
                                  read_alone(component, &events[i], &reading->raw[i]) == MT_OK;
    }
    reading->stamp.time_ns = mt_clock_node_ns();
    reading->cost_ns = reading->stamp.time_ns - reading->stamp.began_ns;
}

/* The first reading finds cold caches, and any may be preempted. */
static int64_t blend_cost(const mt_node_source *source, int64_t measured_ns)
{
    int64_t cost_ns = source->cost_ns;
    if (source->serial == 1 && measured_ns < cost_ns)
        return measured_ns;
    return cost_ns + ((measured_ns < 2 * cost_ns ? measured_ns : 2 * cost_ns) - cost_ns) / 4;
}

void mt_series_publish(const mt_node_reader *reader, const mt_node_reading *reading)
{
    mt_node_source *source = reader->source;
    const mt_component *component = component_of(reader);
    uint32_t old = source->serial % 2;
    const mt_node_value *before = &reader->table->values[old][source->first_event];
    mt_node_value *after = &reader->table->values[!old][source->first_event];
    for (size_t i = 0; i < source->events; i++) {
        after[i] = before[i];
        /* Counts that the kernel scales are estimates, and may fall without a reset. */
        if (!reading->is_read[i])
            after[i].flags |= MT_COUNT_DROPPED;
        else if (!component->zero || reading->raw[i] >= before[i].raw)
            after[i] = mt_series_advance(&events_of(reader)[i], before[i], reading->raw[i]);
        if (reading->was_scaled &&
            (component->zero || events_of(reader)[i].flags & MT_COUNTER_POLLED))
            after[i].flags |= MT_COUNT_SCALED;
    }
    bool drops = *reading->failure && !is_separable(component);
    if (*reading->failure)
        memcpy(source->failure, reading->failure, sizeof source->failure);
    source->stamps[!old] = drops ? source->stamps[old] : reading->stamp;
    source->cost_ns = blend_cost(source, reading->cost_ns);
    source->is_dropped = drops;
    source->serial++;
}

static void mark_absent(mt_node_event *event)
{
    if (!*event->absent)
        snprintf(event->absent, sizeof event->absent, "%s", mt_error_text());
}

static mt_status read_what_works(mt_node_reader *reader, mt_node_reading *reading)
{
    const mt_component *component = component_of(reader);
    mt_status status = read_together(reader, reading);
    if (status == MT_OK || component->runs_command)
        return status;
    if (reader->group)
        component->close(reader->group);
    reader->group = NULL;
    for (size_t i = 0; i < reader->source->events; i++) {
        mt_node_event *event = &events_of(reader)[i];
        if (read_alone(component, event, &reading->raw[i]) != MT_OK)
            mark_absent(event);
    }
    return read_together(reader, reading);
}

void mt_series_begin(mt_node_reader *reader, mt_node_reading *reading)
{
    mt_node_source *source = reader->source;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&source->claim, &attributes);
    pthread_mutexattr_destroy(&attributes);

    memset(reading, 0, sizeof *reading);
    source->is_dropped = read_what_works(reader, reading) != MT_OK;
    for (size_t i = 0; i < source->events; i++) {
        mt_node_event *event = &events_of(reader)[i];
        if (source->is_dropped)
            mark_absent(event);
        reader->table->values[1][source->first_event + i] =
            mt_series_advance(event, (mt_node_value){.raw = reading->raw[i]}, reading->raw[i]);
    }
    reading->stamp.time_ns = mt_clock_node_ns();
    reading->stamp.boundary = MT_BOUNDARY_EXIT;
    source->stamps[1] = reading->stamp;
    source->cost_ns = source->is_dropped ? 0 : reading->stamp.time_ns - reading->stamp.began_ns;
    source->serial = 1;
}

bool mt_series_claim(mt_node_source *source, int patience_ms)
{
    int error = pthread_mutex_trylock(&source->claim);
    if (error == EBUSY && patience_ms) {
        int64_t end_ns = mt_clock_ns(CLOCK_REALTIME) + (int64_t)patience_ms * NS_PER_MS;
        struct timespec end = {end_ns / MT_NS_PER_SECOND, end_ns % MT_NS_PER_SECOND};
        error = pthread_mutex_timedlock(&source->claim, &end);
    }
    if (error == EOWNERDEAD)
        error = pthread_mutex_consistent(&source->claim);
    return !error;
}

void mt_series_release(mt_node_source *source)
{
    pthread_mutex_unlock(&source->claim);
}

int64_t mt_series_auto_interval_ns(int64_t cost_ns)
{
    int64_t interval_ns = NS_PER_MS;
    while (interval_ns / MT_INTERVAL_PER_COST < cost_ns)
        interval_ns *= 2;
    return interval_ns;
}

void mt_series_schedule(mt_node_source *source, int64_t asked_interval_ns)
{
    int64_t interval_ns = mt_series_auto_interval_ns(source->cost_ns);
    /* A driver's answers take so long that even the usual interval is seconds. */
    if (source->is_background && !mt_components[source->component]->mark_used)
        interval_ns *= BACKGROUND_FACTOR;
    if (asked_interval_ns > (source->is_background ? interval_ns : 0))
        interval_ns = asked_interval_ns;
    source->interval_ns = interval_ns;
    source->due_epoch_ns = (mt_clock_ns(CLOCK_REALTIME) / interval_ns + 1) * interval_ns;
}
