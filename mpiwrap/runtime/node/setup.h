/* A rank's first steps on its node: joining or founding its shared memory, and defining the events.
 */
#ifndef MT_RUNTIME_NODE_SETUP_H
#define MT_RUNTIME_NODE_SETUP_H

#include "runtime/node/series.h"

enum { MT_NODE_PLACES = MT_NODE_TABLES * MT_NODE_MAX_EVENTS };

/* What a rank has of one source. */
typedef struct {
    mt_node_reader reader;
    mt_node_table_kind kind;
    uint32_t first_place; /* of its events, among those of all tables */
} mt_node_tap;

typedef struct {
    mt_node_shm *shm;
    bool is_founder, awaits_devices;
    size_t tap_count;
    mt_node_tap taps[MT_NODE_TABLES * MT_NODE_MAX_SOURCES];
    bool is_defined[MT_NODE_PLACES];
    int32_t event_ids[MT_NODE_PLACES];
} mt_node_rank;

/* Reports what fails. Without shared memory there is no tap. The founder has yet to open it. */
void mt_node_set_up(mt_node_rank *rank, int64_t interval_ns, const char *const *requests,
                    size_t request_count);

/* Adds the taps of the devices once the helper has them, and defines the events of those that have
 * become the job's. */
void mt_node_follow_devices(mt_node_rank *rank);

/* Defines a requested event that is not counted, and warns of it. */
void mt_node_refuse(const char *name, uint32_t flags, const char *reason);

#endif
