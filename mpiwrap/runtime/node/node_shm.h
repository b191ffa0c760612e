/* The memory through which a run's ranks on one node, and its helper, share their readings. */
#ifndef MT_RUNTIME_NODE_SHM_H
#define MT_RUNTIME_NODE_SHM_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/options.h"
#include "runtime/helper/protocol.h"
#include "trace/rank.h"

enum {
    MT_NODE_MAX_EVENTS = 256, /* in a table */
    MT_NODE_MAX_SOURCES = 16,
    MT_NODE_MAX_RANKS = 1024, /* whose use of devices is seen */
    MT_NODE_REASON_SIZE = 224,
};

typedef struct {
    char name[MT_EVENT_NAME_SIZE], unit[24];
    char absent[MT_NODE_REASON_SIZE]; /* "" if it is counted */
    uint64_t scale;
    uint32_t bits, flags; /* as in mt_counter */
    bool is_requested;
    atomic_bool is_unused; /* no rank has been seen on its device, so it is not the job's */
} mt_node_event;

typedef struct {
    uint64_t raw;
    int64_t total;  /* since the first reading, scaled */
    uint32_t flags; /* MT_COUNT_*; DROPPED while the counter cannot be read */
} mt_node_value;

typedef struct {
    int64_t began_ns, time_ns;
    mt_boundary boundary;
} mt_node_stamp;

/* Events of one component that are read together. A reading is written to the side that is not in
 * use, and then `serial` rises: a rank that is killed on the way leaves the previous one whole. */
typedef struct {
    uint32_t component, first_event, events;
    bool is_background;    /* errors and the like, which nobody asked for: read less often */
    pthread_mutex_t claim; /* robust; guards all that is not atomic */
    _Atomic uint32_t serial, recorded_serial;
    mt_node_stamp stamps[2];
    _Atomic int64_t cost_ns, interval_ns, due_epoch_ns;
    char failure[MT_NODE_REASON_SIZE]; /* of the latest counter that failed */
    atomic_bool is_dropped;
    _Atomic uint32_t asked, answered; /* the helper's sources only */
    _Atomic mt_boundary asked_boundary;
} mt_node_source;

/* Of a table that the helper fills. */
enum { MT_TABLE_UNWANTED, MT_TABLE_WANTED, MT_TABLE_READY };

/* Events and sources are fixed before a second rank sees them. */
typedef struct {
    _Atomic uint32_t state, doorbell;
    char failure[MT_NODE_REASON_SIZE]; /* why the helper reads nothing */
    atomic_bool helper_is_lost;
    uint32_t event_count, source_count;
    char trouble[MT_NODE_REASON_SIZE]; /* met while choosing the default events */
    mt_node_source sources[MT_NODE_MAX_SOURCES];
    mt_node_value values[2][MT_NODE_MAX_EVENTS];
    mt_node_event events[MT_NODE_MAX_EVENTS];
} mt_node_table;

/* Who reads a table. A driver of devices can take seconds to start or to answer, so their table has
 * a thread of its own in the helper, and the ranks do not wait until it is ready. */
typedef enum { MT_BY_RANKS, MT_BY_HELPER, MT_OF_DEVICES, MT_NODE_TABLES } mt_node_table_kind;

typedef struct {
    _Atomic uint32_t is_open;
    int64_t interval_ns; /* as asked for */
    uint32_t request_count;
    char requests[MT_MAX_REQUESTED_EVENTS][MT_EVENT_NAME_SIZE];
    _Atomic uint32_t rank_count;
    _Atomic pid_t ranks[MT_NODE_MAX_RANKS];
    mt_node_table tables[MT_NODE_TABLES];
} mt_node_shm;

/* The first rank gets it empty, to itself, and the others wait until it calls mt_node_shm_open. */
mt_status mt_node_shm_join(mt_node_shm **shm, bool *is_founder);
void mt_node_shm_open(mt_node_shm *shm);

#endif
