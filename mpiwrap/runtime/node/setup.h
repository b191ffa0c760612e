/* A rank's first steps on its node: joining or founding its shared memory, and defining the events.
 */
#ifndef MT_RUNTIME_NODE_SETUP_H
#define MT_RUNTIME_NODE_SETUP_H

#include "runtime/node/series.h"

/* What a rank has of one source. */
typedef struct {
    mt_node_reader reader;
    bool by_helper;
    uint32_t first_place; /* of its events, among those of both tables */
} mt_node_tap;

typedef struct {
    mt_node_shm *shm;
    bool is_founder;
    size_t tap_count;
    mt_node_tap taps[2 * MT_NODE_MAX_SOURCES];
    int32_t event_ids[2 * MT_NODE_MAX_EVENTS]; /* by place */
} mt_node_rank;

/* Reports what fails. Without shared memory there is no tap. The founder has yet to open it. */
void mt_node_set_up(mt_node_rank *rank, int64_t interval_ns, const char *const *requests,
                    size_t request_count);

/* Defines a requested event that is not counted, and warns of it. */
void mt_node_refuse(const char *name, uint32_t flags, const char *reason);

#endif
