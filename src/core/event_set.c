#include "core/event_set.h"

#include <stdlib.h>

#include "base/array.h"
#include "components/process.h"
#include "core/source.h"

typedef struct {
    const mt_event *event;
    const mt_formula *formula;
    size_t source;               /* all terms are one component's */
    size_t places[MT_MAX_TERMS]; /* of the terms in that source */
    uint64_t period;
    int64_t offset; /* added to the count: what was written, or all of a stopped set's value */
} mt_member;

struct mt_event_set {
    mt_group_options options;
    MT_ARRAY(mt_member) members;
    MT_ARRAY(mt_source) sources; /* each with an open group */
    unsigned generation;         /* of the process that opened the groups */
    bool attached, running;
};

/* ---- The contents. Every change either succeeds or leaves the set as it was. ---- */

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

/* In the child of a fork, replaces the parent's groups by the child's own. */
static mt_status adopt(mt_event_set *set)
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
    return adopt(set);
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

/* A trace adds an event's values up, over time and over threads. */
static mt_status check_adds_up(const mt_event *event, const mt_formula *formula)
{
    if (formula->expression)
        return mt_fail(MT_ERR_UNAVAILABLE,
                       "it is no sum of whole multiples of counts, so its values "
                       "do not add up; name its events, or read it through PAPI");
    if (!mt_event_counter(event) && formula->counters[0]->flags & MT_COUNTER_NODE)
        return mt_fail(MT_ERR_UNAVAILABLE, "it is made of a whole node's counters, which a trace "
                                           "takes only by their own names");
    return MT_OK;
}

static mt_status append(mt_event_set *set, const mt_event *event)
{
    mt_member member = {.event = event};
    MT_TRY(mt_event_formula(event, &member.formula));
    if (!set->options.is_programs_own)
        MT_TRY(check_adds_up(event, member.formula));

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

int mt_event_set_team(const mt_event_set *set, size_t *size)
{
    for (size_t i = 0; i < set->sources.count; i++)
        if (set->sources.rows[i].component->team)
            return set->sources.rows[i].component->team(set->sources.rows[i].group, size);
    return -1;
}

int mt_event_set_team_factor(const mt_event_set *set, size_t index, size_t place)
{
    const mt_member *member = &set->members.rows[index];
    const mt_source *source = &set->sources.rows[member->source];
    int factor = 0;
    for (size_t i = 0; source->component->team && i < member->formula->count; i++) {
        int found = source->component->place_in_team(source->group, member->places[i]);
        if (found < 0)
            return 0;
        factor += (size_t)found == place ? member->formula->factors[i] : 0;
    }
    return factor;
}

mt_status mt_event_try(const mt_event *event)
{
    mt_event_set *set;
    MT_TRY(mt_event_set_create(&set));
    mt_status status = mt_event_set_add(set, event);
    mt_event_set_destroy(set);
    return status;
}

/* ---- Starting, reading and stopping ---- */

bool mt_event_set_is_running(const mt_event_set *set)
{
    return set->running && set->generation == mt_process_generation;
}

static __attribute__((noinline)) int64_t evaluate(const mt_member *member, const uint64_t *counts)
{
    int64_t terms[MT_MAX_TERMS] = {0};
    for (size_t i = 0; i < member->formula->count; i++)
        terms[i] = (int64_t)counts[member->places[i]];
    return (int64_t)((uint64_t)mt_expression_value(member->formula->expression, terms) +
                     (uint64_t)member->offset);
}

static inline int64_t value_of(const mt_event_set *set, const mt_member *member)
{
    const uint64_t *counts = set->sources.rows[member->source].counts;
    const mt_formula *formula = member->formula;
    if (formula->expression)
        return evaluate(member, counts);
    uint64_t sum = counts[member->places[0]] * (uint64_t)formula->factors[0];
    for (size_t i = 1; i < formula->count; i++)
        sum += counts[member->places[i]] * (uint64_t)formula->factors[i];
    /* Terms that were scaled, or read moments apart, can make a small difference negative. */
    if (formula->count > 1 && (int64_t)sum < 0 && !formula->is_signed)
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
    MT_TRY(adopt(set));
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
    MT_TRY(adopt(set));
    return restart(set, set->running, sums);
}

mt_status mt_event_set_reset(mt_event_set *set)
{
    return mt_event_set_accumulate(set, NULL);
}

/* Where the counter itself can be set, its component then gives the value, or a part of it. */
static mt_status write_member(mt_event_set *set, mt_member *member, int64_t value)
{
    mt_source *source = &set->sources.rows[member->source];
    int64_t given = 0;
    if (source->component->write && mt_event_counter(member->event)) {
        MT_TRY(source->component->write(source->group, member->places[0], (uint64_t)value));
        if (set->running)
            MT_TRY(mt_source_read(source));
        given = value_of(set, member);
    }
    member->offset = (int64_t)((uint64_t)value - (uint64_t)given);
    return MT_OK;
}

mt_status mt_event_set_write(mt_event_set *set, const int64_t *values)
{
    MT_TRY(mt_event_set_reset(set));
    for (size_t i = 0; i < set->members.count; i++)
        MT_TRY(write_member(set, &set->members.rows[i], values[i]));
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
    for (size_t i = 0; mt_event_set_is_running(set) && i < set->sources.count; i++)
        if (set->sources.rows[i].component->sampled_index)
            (void)mt_source_enable(&set->sources.rows[i], !held);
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
