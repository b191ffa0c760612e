/* Chooses a node's events, those requested and the interconnects' defaults, and sorts them into
 * sources. It runs once for each table of mt_node_shm. */
#ifndef MT_RUNTIME_NODE_CHOICE_H
#define MT_RUNTIME_NODE_CHOICE_H

#include "runtime/node/series.h"

/* The component whose prefix the name has; else perf_event, whose names need none. */
const mt_component *mt_choice_component(const char *event_name);

/* The helper reads commands, which the application must not see, and counters that exist only in
 * the process that opened them. */
static inline bool mt_choice_is_helpers(const mt_component *component)
{
    return component->runs_command || component->enable;
}

/* Fills one of the two tables, takes the first readings, and gives a reader for each source. */
void mt_choice_fill(mt_node_shm *shm, mt_node_table *table,
                    mt_node_reader readers[MT_NODE_MAX_SOURCES]);

#endif
