/* Chooses a node's events, those requested and the components' defaults, and sorts them into
 * sources. It runs once for each table of mt_node_shm. */
#ifndef MT_RUNTIME_NODE_CHOICE_H
#define MT_RUNTIME_NODE_CHOICE_H

#include "runtime/node/series.h"

/* The component whose prefix or whole name this is; else perf_event, whose names need none. */
const mt_component *mt_choice_component(const char *event_name);

/* The helper reads commands, which the application must not see, and counters that exist only in
 * the process that opened them. */
static inline mt_node_table_kind mt_choice_table(const mt_component *component)
{
    if (component->mark_used)
        return MT_OF_DEVICES;
    return component->runs_command || component->enable ? MT_BY_HELPER : MT_BY_RANKS;
}

/* Fills a table, takes the first readings, and gives a reader for each source. */
void mt_choice_fill(mt_node_shm *shm, mt_node_table_kind kind,
                    mt_node_reader readers[MT_NODE_MAX_SOURCES]);

#endif
