/* The part of an event set that one component counts: its counters, their open group, and the
 * arithmetic from raw values to counts. */
#ifndef MT_CORE_SOURCE_H
#define MT_CORE_SOURCE_H

#include "components/component.h"

/* Zero, with a component, is a source without counters. */
typedef struct {
    const mt_component *component;
    void *group;
    size_t count;
    const mt_counter **counters;
    uint64_t *periods;
    uint64_t *counts;       /* since the last zero, as of the last reading */
    uint64_t *raw, *before; /* the last two readings, where the core takes the differences */
} mt_source;

/* The counter's index, appending it if it is new. The group does not have it yet. */
mt_status mt_source_include(mt_source *source, const mt_counter *counter, size_t *index);
/* Makes the group hold all counters, where it held the first `held`. On failure it holds those. */
mt_status mt_source_open(mt_source *source, size_t held, const mt_group_options *options);
void mt_source_close(mt_source *source);

mt_status mt_source_enable(mt_source *source, bool on);
mt_status mt_source_read_differences(mt_source *source);

/* Brings `counts` up to date. */
static inline mt_status mt_source_read(mt_source *source)
{
    if (source->component->zero)
        return source->component->read(source->group, source->counts);
    return mt_source_read_differences(source);
}

/* The two halves of a reset, between which `counts` holds what was counted until then. */
mt_status mt_source_read_last(mt_source *source);
void mt_source_zero(mt_source *source);

#endif
