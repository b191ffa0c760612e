/* The contents of an event set. Every change either succeeds or leaves the set as it was. */
#include "core/event_set.h"

#include <stdlib.h>

#include "core/event_set_private.h"
#include "core/process.h"

mt_status mt_event_set_create(mt_event_set **set)
{
    if (!(*set = calloc(1, sizeof **set)))
        return mt_fail_memory();
    (*set)->options = MT_GROUP_OPTIONS_OF(mt_process_thread_id());
    (*set)->generation = mt_process_generation;
    return MT_OK;
}

static void release(mt_event_set *set)
{
    for (size_t i = 0; i < set->sources.count; i++)
        mt_source_close(&set->sources.rows[i]);
    free(set->sources.rows);
    free(set->members.rows);
}

void mt_event_set_destroy(mt_event_set *set)
{
    if (set)
        release(set);
    free(set);
}

/* Appends the member and its counters, but opens nothing. */
static mt_status place(mt_event_set *set, mt_member member)
{
    const mt_component *component = member.formula->counters[0]->component;
    for (member.source = 0; member.source < set->sources.count; member.source++)
        if (set->sources.rows[member.source].component == component)
            break;
    mt_source *source = mt_array_at(&set->sources, member.source);
    if (!source)
        return mt_fail_memory();
    source->component = component;
    for (size_t i = 0; i < member.formula->count; i++)
        MT_TRY(mt_source_include(source, member.formula->counters[i], &member.places[i]));
    if (member.period)
        source->periods[member.places[0]] = member.period;
    mt_member *row = mt_array_push(&set->members);
    if (!row)
        return mt_fail_memory();
    *row = member;
    return MT_OK;
}

/* Opens the set anew with these options and without the event `omitted`, which may be NULL. */
static mt_status rebuild(mt_event_set *set, const mt_group_options *options,
                         const mt_event *omitted)
{
    mt_event_set fresh = {
        .options = *options, .generation = mt_process_generation, .attached = set->attached};
    mt_status status = MT_OK;
    for (size_t i = 0; i < set->members.count && status == MT_OK; i++)
        if (set->members.rows[i].event != omitted)
            status = place(&fresh, set->members.rows[i]);
    for (size_t i = 0; i < fresh.sources.count && status == MT_OK; i++)
        status = mt_source_open(&fresh.sources.rows[i], 0, options);
    mt_event_set unwanted = fresh;
    if (status == MT_OK) {
        unwanted = *set;
        *set = fresh;
    }
    release(&unwanted);
    return status;
}

mt_status mt_event_set_adopt(mt_event_set *set)
{
    if (set->generation == mt_process_generation)
        return MT_OK;
    mt_group_options options = set->options;
    if (!set->attached)
        options.thread_id = mt_process_thread_id();
    return rebuild(set, &options, NULL);
}

static mt_status begin_change(mt_event_set *set)
{
    if (mt_event_set_is_running(set))
        return mt_fail(MT_ERR_RUNNING, "the event set is running; stop it first");
    return mt_event_set_adopt(set);
}

const mt_group_options *mt_event_set_options(const mt_event_set *set)
{
    return &set->options;
}

mt_status mt_event_set_configure(mt_event_set *set, const mt_group_options *options)
{
    mt_group_options wanted = *options;
    bool same_thread = wanted.thread_id == set->options.thread_id;
    MT_TRY(begin_change(set));
    if (same_thread)
        wanted.thread_id = set->options.thread_id; /* which a fork may just have changed */
    MT_TRY(rebuild(set, &wanted, NULL));
    if (!same_thread)
        set->attached = wanted.thread_id != mt_process_thread_id();
    return MT_OK;
}

mt_status mt_event_set_attach(mt_event_set *set, pid_t thread_id)
{
    if (thread_id <= 0)
        return mt_fail(MT_ERR_INVALID, "%d is not the id of a thread", thread_id);
    mt_group_options options = set->options;
    options.thread_id = thread_id;
    return mt_event_set_configure(set, &options);
}

static mt_status append(mt_event_set *set, const mt_event *event)
{
    mt_member member = {.event = event};
    MT_TRY(mt_event_formula(event, &member.formula));

    size_t member_count = set->members.count, index = 0;
    while (index < set->sources.count &&
           set->sources.rows[index].component != member.formula->counters[0]->component)
        index++;
    size_t held = index < set->sources.count ? set->sources.rows[index].count : 0;

    mt_status status = place(set, member);
    if (status == MT_OK)
        status = mt_source_open(&set->sources.rows[index], held, &set->options);
    if (status == MT_OK || index == set->sources.count)
        return status;

    mt_source *source = &set->sources.rows[index];
    set->members.count = member_count;
    source->count = held;
    if (!held) {
        mt_source_close(source);
        *source = (mt_source){0};
        set->sources.count--;
    }
    return status;
}

mt_status mt_event_set_add(mt_event_set *set, const mt_event *event)
{
    MT_TRY(begin_change(set));
    if (mt_event_set_index(set, event) >= 0)
        return mt_fail(MT_ERR_CONFLICT, "%s is in the event set already", mt_event_name(event));
    return append(set, event);
}

static mt_status fail_absent(const mt_event *event)
{
    return mt_fail(MT_ERR_INVALID, "%s is not in the event set", mt_event_name(event));
}

mt_status mt_event_set_remove(mt_event_set *set, const mt_event *event)
{
    MT_TRY(begin_change(set));
    if (mt_event_set_index(set, event) < 0)
        return fail_absent(event);
    return rebuild(set, &set->options, event);
}

size_t mt_event_set_count(const mt_event_set *set)
{
    return set->members.count;
}

const mt_event *mt_event_set_event(const mt_event_set *set, size_t index)
{
    return set->members.rows[index].event;
}

int mt_event_set_index(const mt_event_set *set, const mt_event *event)
{
    for (size_t i = 0; i < set->members.count; i++)
        if (set->members.rows[i].event == event)
            return (int)i;
    return -1;
}

mt_status mt_event_set_sample(mt_event_set *set, const mt_event *event, uint64_t period)
{
    MT_TRY(begin_change(set));
    int index = mt_event_set_index(set, event);
    if (index < 0)
        return fail_absent(event);
    mt_member *member = &set->members.rows[index];
    const mt_counter *counter = member->formula->counters[0];
    if (member->formula->count > 1 || member->formula->factors[0] != 1 ||
        counter->flags & MT_COUNTER_NODE || !counter->component->sampled_index)
        return mt_fail(MT_ERR_UNAVAILABLE, "%s is not one counter that can interrupt a thread",
                       mt_event_name(event));
    uint64_t before = member->period;
    member->period = period;
    mt_status status = rebuild(set, &set->options, NULL);
    if (status != MT_OK)
        set->members.rows[index].period = before;
    return status;
}

int mt_event_set_sampled_index(const mt_event_set *set, int descriptor)
{
    for (size_t i = 0; i < set->members.count; i++) {
        const mt_member *member = &set->members.rows[i];
        const mt_source *source = &set->sources.rows[member->source];
        if (member->period &&
            source->component->sampled_index(source->group, descriptor) == (int)member->places[0])
            return (int)i;
    }
    return -1;
}
