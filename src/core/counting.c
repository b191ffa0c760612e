/* Starting, reading and stopping an event set. */
#include "core/event_set.h"

#include "core/event_set_private.h"
#include "core/process.h"

bool mt_event_set_is_running(const mt_event_set *set)
{
    return set->running && set->generation == mt_process_generation;
}

static inline int64_t value_of(const mt_event_set *set, const mt_member *member)
{
    const uint64_t *counts = set->sources.rows[member->source].counts;
    const mt_formula *formula = member->formula;
    uint64_t sum = counts[member->places[0]] * (uint64_t)formula->factors[0];
    for (size_t i = 1; i < formula->count; i++)
        sum += counts[member->places[i]] * (uint64_t)formula->factors[i];
    /* Terms that were scaled, or read moments apart, can make a small difference negative. */
    if (formula->count > 1 && (int64_t)sum < 0)
        sum = 0;
    return (int64_t)(sum + (uint64_t)member->offset);
}

static inline mt_status read_sources(mt_event_set *set)
{
    for (size_t i = 0; i < set->sources.count; i++)
        MT_TRY(mt_source_read(&set->sources.rows[i]));
    return MT_OK;
}

/* Adds the values until now to `sums`, unless that is NULL, and counts on from zero. */
static mt_status restart(mt_event_set *set, bool read_first, int64_t *sums)
{
    for (size_t i = 0; read_first && i < set->sources.count; i++)
        MT_TRY(mt_source_read_last(&set->sources.rows[i]));
    for (size_t i = 0; i < set->members.count; i++) {
        mt_member *member = &set->members.rows[i];
        if (sums)
            sums[i] = (int64_t)((uint64_t)sums[i] + (uint64_t)value_of(set, member));
        member->offset = 0;
    }
    for (size_t i = 0; i < set->sources.count; i++)
        mt_source_zero(&set->sources.rows[i]);
    return MT_OK;
}

/* Tries every source, so that a failure leaves none counting that can be stopped. */
static mt_status enable(mt_event_set *set, bool on)
{
    mt_status result = MT_OK;
    for (size_t i = 0; i < set->sources.count; i++) {
        mt_status status = mt_source_enable(&set->sources.rows[i], on);
        if (status != MT_OK)
            result = status;
    }
    return result;
}

mt_status mt_event_set_start(mt_event_set *set)
{
    if (mt_event_set_is_running(set))
        return mt_fail(MT_ERR_RUNNING, "the event set is running already");
    MT_TRY(mt_event_set_adopt(set));
    MT_TRY(restart(set, true, NULL));
    mt_status status = enable(set, true);
    set->running = status == MT_OK;
    if (!set->running)
        enable(set, false);
    return status;
}

mt_status mt_event_set_read(mt_event_set *set, int64_t *values)
{
    size_t count = set->members.count;
    if (!mt_event_set_is_running(set)) {
        for (size_t i = 0; i < count; i++)
            values[i] = set->members.rows[i].offset;
        return MT_OK;
    }
    MT_TRY(read_sources(set));
    for (size_t i = 0; i < count; i++)
        values[i] = value_of(set, &set->members.rows[i]);
    return MT_OK;
}

mt_status mt_event_set_accumulate(mt_event_set *set, int64_t *sums)
{
    MT_TRY(mt_event_set_adopt(set));
    return restart(set, set->running, sums);
}

mt_status mt_event_set_reset(mt_event_set *set)
{
    return mt_event_set_accumulate(set, NULL);
}

mt_status mt_event_set_write(mt_event_set *set, const int64_t *values)
{
    MT_TRY(mt_event_set_reset(set));
    for (size_t i = 0; i < set->members.count; i++)
        set->members.rows[i].offset = values[i];
    return MT_OK;
}

mt_status mt_event_set_stop(mt_event_set *set, int64_t *values)
{
    if (!mt_event_set_is_running(set))
        return mt_fail(MT_ERR_NOT_RUNNING, "the event set is not running");
    set->running = false;
    MT_TRY(enable(set, false));
    mt_status status = read_sources(set);
    for (size_t i = 0; i < set->members.count; i++)
        set->members.rows[i].offset = value_of(set, &set->members.rows[i]);
    for (size_t i = 0; i < set->sources.count; i++)
        mt_source_zero(&set->sources.rows[i]);
    return status == MT_OK && values ? mt_event_set_read(set, values) : status;
}

void mt_event_set_hold(mt_event_set *set, bool held)
{
    if (mt_event_set_is_running(set))
        enable(set, !held);
}

static mt_coverage coverage_of(const mt_event_set *set)
{
    mt_coverage least = {.share = 1};
    for (size_t i = 0; i < set->sources.count; i++) {
        const mt_source *source = &set->sources.rows[i];
        if (!source->component->coverage)
            continue;
        mt_coverage coverage = source->component->coverage(source->group);
        least.scaled |= coverage.scaled;
        if (coverage.share < least.share)
            least.share = coverage.share;
    }
    return least;
}

bool mt_event_set_was_scaled(const mt_event_set *set)
{
    return coverage_of(set).scaled;
}

double mt_event_set_coverage(const mt_event_set *set)
{
    return coverage_of(set).share;
}
