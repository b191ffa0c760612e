#include "runtime/node/setup.h"

#include <stdio.h>
#include <string.h>

#include "components/mx/mx.h"
#include "runtime/futex.h"
#include "runtime/node/choice.h"
#include "runtime/spool/define.h"

void mt_node_refuse(const char *name, uint32_t flags, const char *reason)
{
    mt_define_event(&(mt_event_row){
        .name = name, .unit = "", .absent = reason, .flags = flags | MT_EVENT_REQUESTED});
    mt_warn("cannot count %s: %s", name, reason);
}

static bool is_for_helper(const char *name)
{
    return mt_choice_is_helpers(mt_choice_component(name));
}

static bool needs_helper(const mt_node_shm *shm)
{
    bool is_needed = mt_mx_is_installed();
    for (size_t i = 0; i < shm->request_count; i++)
        is_needed |= is_for_helper(shm->requests[i]);
    return is_needed;
}

static void have_helper_fill_its_table(mt_node_shm *shm)
{
    uint32_t state = MT_HELPER_STARTING;
    mt_futex_post(&shm->helper_state, state);
    mt_futex_wait_for_change(&shm->helper_state, state, MT_HELPER_PATIENCE_MS);
    if (atomic_compare_exchange_strong(&shm->helper_state, &state, MT_HELPER_NONE))
        strcpy(shm->helper_failure, "mpitally-node did not answer");
}

static void set_up_shm(mt_node_shm *shm, mt_node_reader *readers, const char *const *requests,
                       size_t request_count)
{
    for (size_t i = 0; i < request_count && i < MT_MAX_REQUESTED_EVENTS; i++)
        snprintf(shm->requests[shm->request_count++], MT_EVENT_NAME_SIZE, "%s", requests[i]);
    if (needs_helper(shm))
        have_helper_fill_its_table(shm);
    mt_choice_fill(shm, &shm->by_ranks, readers);
}

static uint32_t event_flags(const mt_node_event *event)
{
    static const uint32_t pairs[][2] = {
        {MT_COUNTER_SENT, MT_EVENT_SENT},   {MT_COUNTER_RECEIVED, MT_EVENT_RECEIVED},
        {MT_COUNTER_ERROR, MT_EVENT_ERROR}, {MT_COUNTER_CONGESTION, MT_EVENT_CONGESTION},
        {MT_COUNTER_GAUGE, MT_EVENT_GAUGE},
    };
    uint32_t flags = MT_EVENT_NODE | (event->is_requested ? MT_EVENT_REQUESTED : 0);
    for (size_t i = 0; i < MT_COUNT(pairs); i++)
        flags |= event->flags & pairs[i][0] ? pairs[i][1] : 0;
    return flags;
}

/* Only the founder speaks for the node. A request that failed already tells of the trouble. */
static void define_events(const mt_node_table *table, int32_t *ids, bool is_founder)
{
    bool trouble_is_told = false;
    for (size_t i = 0; i < table->event_count; i++) {
        const mt_node_event *event = &table->events[i];
        ids[i] = mt_define_event(&(mt_event_row){.name = event->name,
                                                 .unit = event->unit,
                                                 .absent = event->absent,
                                                 .flags = event_flags(event)});
        if (!is_founder || !*event->absent || !event->is_requested)
            continue;
        mt_warn("cannot count %s: %s", event->name, event->absent);
        trouble_is_told |= strstr(table->trouble, event->absent) != NULL;
    }
    if (is_founder && *table->trouble && !trouble_is_told)
        mt_warn("%s", table->trouble);
}

static void add_taps(mt_node_rank *rank, mt_node_table *table, const mt_node_reader *readers,
                     bool is_founder)
{
    bool by_helper = table == &rank->shm->by_helper;
    uint32_t first_place = by_helper ? MT_NODE_MAX_EVENTS : 0;
    define_events(table, &rank->event_ids[first_place], is_founder);
    for (size_t i = 0; i < table->source_count; i++) {
        mt_node_source *source = &table->sources[i];
        rank->taps[rank->tap_count++] = (mt_node_tap){
            .reader = {table, source, readers ? readers[i].group : NULL},
            .by_helper = by_helper,
            .first_place = first_place + source->first_event,
        };
    }
}

static const char *why_not_sampled(const mt_node_shm *shm, const char *name)
{
    for (size_t i = 0; i < shm->request_count; i++)
        if (!strcasecmp(shm->requests[i], name))
            return *shm->helper_failure && is_for_helper(name) ? shm->helper_failure : NULL;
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
    bool is_founder = rank->is_founder, has_refused = false;
    if (is_founder) {
        shm->interval_ns = interval_ns;
        set_up_shm(shm, readers, requests, request_count);
    }
    add_taps(rank, &shm->by_ranks, readers, is_founder);
    if (shm->helper_state == MT_HELPER_READY)
        add_taps(rank, &shm->by_helper, NULL, is_founder);
    for (size_t i = 0; i < request_count; i++) {
        const char *reason = why_not_sampled(shm, requests[i]);
        if (reason)
            mt_node_refuse(requests[i], MT_EVENT_NODE, reason);
        has_refused |= reason == shm->helper_failure;
    }
    if (is_founder && *shm->helper_failure && !has_refused)
        mt_warn("no mx counters: %s", shm->helper_failure);
}
