#include "runtime/node/setup.h"

#include <stdio.h>
#include <string.h>

#include "base/install.h"
#include "components/command.h"
#include "components/registry.h"
#include "runtime/node/choice.h"
#include "runtime/spool/define.h"

enum { WAIT_SLICE_MS = 50 };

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

static mt_status start_helper(const mt_board_seat *seat)
{
    mt_board *board = seat->board;
    bool is_needed = mt_mx_is_installed();
    for (size_t i = 0; i < board->request_count; i++)
        is_needed |= is_for_helper(board->requests[i]);
    if (!is_needed)
        return MT_OK;
    char program[PATH_MAX];
    MT_TRY(mt_install_find(MT_LIB_TO_LIBEXEC, "mpitally-node", program));
    board->helper_state = MT_HELPER_STARTING;
    mt_status status = mt_command_detach((const char *[]){program, seat->path, NULL});
    for (int waited_ms = 0; status == MT_OK && board->helper_state == MT_HELPER_STARTING;
         waited_ms += WAIT_SLICE_MS) {
        mt_board_wait(&board->helper_state, MT_HELPER_STARTING, WAIT_SLICE_MS);
        if (waited_ms >= MT_BOARD_PATIENCE_MS)
            status = mt_fail(MT_ERR_SYSTEM, "%s did not answer", program);
    }
    uint32_t state = MT_HELPER_STARTING;
    return atomic_compare_exchange_strong(&board->helper_state, &state, MT_HELPER_NONE) ? status
                                                                                        : MT_OK;
}

static void found_board(mt_board_seat *seat, mt_node_reader *readers, const char *const *requests,
                        size_t request_count)
{
    mt_board *board = seat->board;
    for (size_t i = 0; i < request_count && i < MT_MAX_REQUESTED_EVENTS; i++)
        snprintf(board->requests[board->request_count++], MT_EVENT_NAME_SIZE, "%s", requests[i]);
    if (start_helper(seat) != MT_OK)
        snprintf(board->helper_failure, sizeof board->helper_failure, "%s", mt_error_text());
    mt_choice_fill(board, &board->by_ranks, readers);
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
    bool by_helper = table == &rank->seat.board->by_helper;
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

static const char *why_not_on_board(const mt_board *board, const char *name)
{
    for (size_t i = 0; i < board->request_count; i++)
        if (!strcasecmp(board->requests[i], name))
            return *board->helper_failure && is_for_helper(name) ? board->helper_failure : NULL;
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

void mt_node_set_up(mt_node_rank *rank, const char *run_key, int64_t interval_ns,
                    const char *const *requests, size_t request_count)
{
    if (mt_board_join(run_key, &rank->seat) != MT_OK) {
        refuse_all(requests, request_count);
        return;
    }
    mt_board *board = rank->seat.board;
    mt_node_reader readers[MT_NODE_MAX_SOURCES] = {0};
    bool is_founder = rank->seat.founding_file >= 0, has_refused = false;
    rank->is_founder = is_founder;
    if (is_founder) {
        board->interval_ns = interval_ns;
        found_board(&rank->seat, readers, requests, request_count);
    }
    add_taps(rank, &board->by_ranks, readers, is_founder);
    if (board->helper_state == MT_HELPER_READY)
        add_taps(rank, &board->by_helper, NULL, is_founder);
    for (size_t i = 0; i < request_count; i++) {
        const char *reason = why_not_on_board(board, requests[i]);
        if (reason)
            mt_node_refuse(requests[i], MT_EVENT_NODE, reason);
        has_refused |= reason == board->helper_failure;
    }
    if (is_founder && *board->helper_failure && !has_refused)
        mt_warn("no mx counters: %s", board->helper_failure);
}
