/* Reads a source and carries its totals forward, in whichever process has the turn. */
#ifndef MT_RUNTIME_NODE_SERIES_H
#define MT_RUNTIME_NODE_SERIES_H

#include "components/registry.h"
#include "runtime/node/node_shm.h"

/* One process's way to one source. It opens the counters when it first needs them. */
typedef struct {
    mt_node_table *table;
    mt_node_source *source;
    void *group;
} mt_node_reader;

/* A reading that has yet to be published. */
typedef struct {
    mt_node_stamp stamp;
    int64_t cost_ns;
    bool was_scaled;
    char failure[MT_NODE_REASON_SIZE];
    uint64_t raw[MT_NODE_MAX_EVENTS]; /* by the event's place in the source */
    bool is_read[MT_NODE_MAX_EVENTS];
} mt_node_reading;

/* Sets up a source whose events are in the table: marks as absent those that cannot be read, and
 * publishes the first reading of the others, for which `reading` is the room. */
void mt_series_begin(mt_node_reader *reader, mt_node_reading *reading);

/* Needs no claim. */
void mt_series_read(mt_node_reader *reader, mt_boundary boundary, mt_node_reading *reading);
/* Under the claim. */
void mt_series_publish(const mt_node_reader *reader, const mt_node_reading *reading);

/* Takes over the claim of a process that died. With no patience it only tries. */
bool mt_series_claim(mt_node_source *source, int patience_ms);
void mt_series_release(mt_node_source *source);

/* Sets the due time: the next multiple of the interval on the real-time clock. */
void mt_series_schedule(mt_node_source *source, int64_t asked_interval_ns);

/* The power of two of milliseconds that is at least 1200 times the cost. Of any two such intervals
 * one divides the other, so nodes that differ in cost still read at the same moments. */
int64_t mt_series_auto_interval_ns(int64_t cost_ns);

/* The value after a new raw reading. */
mt_node_value mt_series_advance(const mt_node_event *event, mt_node_value before, uint64_t raw);

#endif
