#include "runtime/node/setup.h"

#include <stdio.h>
#include <string.h>

#include "runtime/futex.h"
#include "runtime/node/choice.h"
#include "runtime/spool/define.h"

void mt_node_refuse(const char *name, uint32_t flags, const char *reason)
{
    mt_define_event(&(mt_event_row){
        .name = name, .unit = "", .absent = reason, .flags = flags | MT_EVENT_REQUESTED});
    mt_warn("cannot count %s: %s", name, reason);
}

static mt_node_table_kind table_of(const char *name)
{
    return mt_choice_table(mt_choice_component(name));
}

static bool is_requested(const mt_node_shm *shm, mt_node_table_kind kind)
{
    for (size_t i = 0; i < shm->request_count; i++)
        if (table_of(shm->requests[i]) == kind)
            return true;
    return false;
}

static bool is_wanted(const mt_node_shm *shm, mt_node_table_kind kind)
{
    for (const mt_component *const *each = mt_components; *each; each++)
        if (mt_choice_table(*each) == kind && (*each)->is_present && (*each)->is_present())
            return true;
    return is_requested(shm, kind);
}

static void await_table(mt_node_table *table)
{
    uint32_t state = MT_TABLE_WANTED;
    mt_futex_wait_for_change(&table->state, state, MT_HELPER_PATIENCE_MS);
    if (atomic_compare_exchange_strong(&table->state, &state, MT_TABLE_UNWANTED))
        strcpy(table->failure, "mpitally-node did not answer");
}

static void set_up_shm(mt_node_shm *shm, mt_node_reader *readers, const char *const *requests,
                       size_t request_count)
{
    for (size_t i = 0; i < request_count && i < MT_MAX_REQUESTED_EVENTS; i++)
        snprintf(shm->requests[shm->request_count++], MT_EVENT_NAME_SIZE, "%s", requests[i]);
    for (mt_node_table_kind kind = MT_BY_HELPER; kind < MT_NODE_TABLES; kind++)
        if (is_wanted(shm, kind))
            mt_futex_post(&shm->tables[kind].state, MT_TABLE_WANTED);
    await_table(&shm->tables[MT_BY_HELPER]);
    /* Who asks for a device's counters gets them from the start, or hears why not. */
    if (is_requested(shm, MT_OF_DEVICES))
        mt_futex_wait_for_change(&shm->tables[MT_OF_DEVICES].state, MT_TABLE_WANTED,
                                 MT_HELPER_PATIENCE_MS);
    mt_choice_fill(shm, MT_BY_RANKS, readers);
}

/* A meter of the whole node takes the place of its parts' sum. */
static uint32_t energy_to_sum(const mt_node_shm *shm)
{
    const mt_node_table *table = &shm->tables[MT_BY_RANKS];
    for (size_t i = 0; i < table->event_count; i++)
        if (table->events[i].flags & MT_COUNTER_ALL_ENERGY && !*table->events[i].absent)
            return MT_COUNTER_ALL_ENERGY;
    return MT_COUNTER_ENERGY;
}

static uint32_t event_flags(const mt_node_shm *shm, const mt_node_event *event)
{
    static const uint32_t pairs[][2] = {
        {MT_COUNTER_SENT, MT_EVENT_SENT},   {MT_COUNTER_RECEIVED, MT_EVENT_RECEIVED},
        {MT_COUNTER_ERROR, MT_EVENT_ERROR}, {MT_COUNTER_CONGESTION, MT_EVENT_CONGESTION},
        {MT_COUNTER_GAUGE, MT_EVENT_GAUGE},
    };
    uint32_t flags = MT_EVENT_NODE | (event->is_requested ? MT_EVENT_REQUESTED : 0);
    for (size_t i = 0; i < MT_COUNT(pairs); i++)
        flags |= event->flags & pairs[i][0] ? pairs[i][1] : 0;
    if (event->flags & (MT_COUNTER_ENERGY | MT_COUNTER_ALL_ENERGY) &&
        event->flags & energy_to_sum(shm))
        flags |= MT_EVENT_ENERGY;
    return flags;
}

static void define_events(mt_node_rank *rank, mt_node_table_kind kind)
{
    const mt_node_table *table = &rank->shm->tables[kind];
    for (size_t i = 0; i < table->event_count; i++) {
        const mt_node_event *event = &table->events[i];
        size_t place = (size_t)kind * MT_NODE_MAX_EVENTS + i;
        if (rank->is_defined[place] || event->is_unused)
            continue;
        rank->is_defined[place] = true;
        rank->event_ids[place] =
            mt_define_event(&(mt_event_row){.name = event->name,
                                            .unit = event->unit,
                                            .absent = event->absent,
                                            .flags = event_flags(rank->shm, event)});
    }
}

/* A request that failed already tells of the trouble. */
static void warn_of_trouble(const mt_node_table *table)
{
    bool trouble_is_told = false;
    for (size_t i = 0; i < table->event_count; i++) {
        const mt_node_event *event = &table->events[i];
        if (!*event->absent || !event->is_requested || event->is_unused)
            continue;
        mt_warn("cannot count %s: %s", event->name, event->absent);
        trouble_is_told |= strstr(table->trouble, event->absent) != NULL;
    }
    if (*table->trouble && !trouble_is_told)
        mt_warn("%s", table->trouble);
}

static void add_taps(mt_node_rank *rank, mt_node_table_kind kind, const mt_node_reader *readers)
{
    mt_node_table *table = &rank->shm->tables[kind];
    define_events(rank, kind);
    if (rank->is_founder) /* who alone speaks for the node */
        warn_of_trouble(table);
    for (size_t i = 0; i < table->source_count; i++) {
        mt_node_source *source = &table->sources[i];
        rank->taps[rank->tap_count++] = (mt_node_tap){
            .reader = {table, source, readers ? readers[i].group : NULL},
            .kind = kind,
            .first_place = kind * MT_NODE_MAX_EVENTS + source->first_event,
        };
    }
}

void mt_node_follow_devices(mt_node_rank *rank)
{
    if (!rank->shm || rank->shm->tables[MT_OF_DEVICES].state != MT_TABLE_READY)
        return;
    if (rank->awaits_devices)
        add_taps(rank, MT_OF_DEVICES, NULL);
    rank->awaits_devices = false;
    define_events(rank, MT_OF_DEVICES);
}

static void enlist(mt_node_shm *shm)
{
    uint32_t place = shm->rank_count++;
    if (place < MT_NODE_MAX_RANKS)
        shm->ranks[place] = getpid();
}

static const char *why_not_sampled(const mt_node_shm *shm, const char *name)
{
    const char *failure = shm->tables[table_of(name)].failure;
    for (size_t i = 0; i < shm->request_count; i++)
        if (!strcasecmp(shm->requests[i], name))
            return *failure ? failure : NULL;
    return "a node's events are those that its first rank asks for; give all ranks the same";
}

static void refuse_all(const char *const *requests, size_t request_count)
{
    char reason[MT_NODE_REASON_SIZE];
    snprintf(reason, sizeof reason, "%s", mt_error_text());
    for (size_t i = 0; i < request_count; i++)
        mt_node_refuse(requests[i], MT_EVENT_NODE, reason);
    if (!request_count)
        mt_warn("no interconnect counters: %s", reason);
}

void mt_node_set_up(mt_node_rank *rank, int64_t interval_ns, const char *const *requests,
                    size_t request_count)
{
    if (mt_node_shm_join(&rank->shm, &rank->is_founder) != MT_OK) {
        rank->is_founder = false;
        refuse_all(requests, request_count);
        return;
    }
    mt_node_shm *shm = rank->shm;
    mt_node_reader readers[MT_NODE_MAX_SOURCES] = {0};
    enlist(shm);
    if (rank->is_founder) {
        shm->interval_ns = interval_ns;
        set_up_shm(shm, readers, requests, request_count);
    }
    add_taps(rank, MT_BY_RANKS, readers);
    if (shm->tables[MT_BY_HELPER].state == MT_TABLE_READY)
        add_taps(rank, MT_BY_HELPER, NULL);
    rank->awaits_devices = shm->tables[MT_OF_DEVICES].state != MT_TABLE_UNWANTED;
    mt_node_follow_devices(rank);

    const char *failure = shm->tables[MT_BY_HELPER].failure;
    bool has_refused = false;
    for (size_t i = 0; i < request_count; i++) {
        const char *reason = why_not_sampled(shm, requests[i]);
        if (reason)
            mt_node_refuse(requests[i], MT_EVENT_NODE, reason);
        has_refused |= reason == failure;
    }
    if (rank->is_founder && *failure && !has_refused)
        mt_warn("no mx or powercap counters: %s", failure);
}
