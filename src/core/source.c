#include "core/source.h"

#include <stdlib.h>
#include <string.h>

static bool grow(uint64_t **column, size_t count)
{
    uint64_t *grown = reallocarray(*column, count + 1, sizeof *grown);
    if (!grown)
        return false;
    grown[count] = 0;
    *column = grown;
    return true;
}

mt_status mt_source_include(mt_source *source, const mt_counter *counter, size_t *index)
{
    size_t count = source->count;
    for (*index = 0; *index < count; ++*index)
        if (source->counters[*index] == counter)
            return MT_OK;
    const mt_counter **counters =
        reallocarray(source->counters, count + 1, sizeof(const mt_counter *));
    if (counters)
        source->counters = counters;
    if (!counters || !grow(&source->periods, count) || !grow(&source->counts, count) ||
        !grow(&source->raw, count) || !grow(&source->before, count))
        return mt_fail_memory();
    counters[source->count++] = counter;
    return MT_OK;
}

mt_status mt_source_open(mt_source *source, size_t held, const mt_group_options *options)
{
    const mt_component *component = source->component;
    if (held == source->count)
        return MT_OK;
    /* The kernel may have swapped an inherited group for a thread's copy, and then refuses more. */
    if (source->group && component->extend && !options->inherit)
        return component->extend(source->group, source->counters + held, source->count - held);

    mt_group_options with_periods = *options;
    with_periods.periods = source->periods;
    void *group = NULL;
    MT_TRY(component->open(source->counters, source->count, &with_periods, &group));
    if (held)
        component->close(source->group);
    source->group = group;
    return MT_OK;
}

void mt_source_close(mt_source *source)
{
    if (source->group)
        source->component->close(source->group);
    free(source->counters);
    free(source->periods);
    free(source->counts);
    free(source->raw);
    free(source->before);
}

mt_status mt_source_enable(mt_source *source, bool on)
{
    return source->component->enable ? source->component->enable(source->group, on) : MT_OK;
}

static uint64_t rise(const mt_counter *counter, uint64_t before, uint64_t now)
{
    if (now >= before)
        return now - before;
    /* A counter that cannot wrap fell because someone cleared it: it has counted `now` since. */
    if (counter->bits >= 64 || counter->flags & MT_COUNTER_SATURATES)
        return now;
    return (now - before) & ((UINT64_C(1) << counter->bits) - 1);
}

/* Sums the rises from reading to reading, so a narrow counter may wrap any number of times. */
mt_status mt_source_read_differences(mt_source *source)
{
    MT_TRY(source->component->read(source->group, source->raw));
    for (size_t i = 0; i < source->count; i++) {
        const mt_counter *counter = source->counters[i];
        if (counter->flags & MT_COUNTER_GAUGE)
            source->counts[i] = source->raw[i];
        else
            source->counts[i] += rise(counter, source->before[i], source->raw[i]);
        source->before[i] = source->raw[i];
    }
    return MT_OK;
}

mt_status mt_source_read_last(mt_source *source)
{
    if (source->component->zero)
        return source->component->zero(source->group, source->counts);
    return mt_source_read_differences(source);
}

void mt_source_zero(mt_source *source)
{
    memset(source->counts, 0, source->count * sizeof *source->counts);
}
