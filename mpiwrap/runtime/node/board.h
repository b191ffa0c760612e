/* The board: the file in /dev/shm through which a run's ranks on one node share their readings.
 *
 * Each rank holds a read lock on it, through its mapping alone, so the kernel knows when the last
 * one is gone, however it went. Whoever then gets the write lock removes the file. */
#ifndef MT_RUNTIME_NODE_BOARD_H
#define MT_RUNTIME_NODE_BOARD_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/options.h"
#include "trace/rank.h"

enum {
    MT_NODE_MAX_EVENTS = 256, /* in a table */
    MT_NODE_MAX_SOURCES = 16,
    MT_NODE_REASON_SIZE = 224,
    MT_BOARD_PATH_SIZE = 64,
    MT_BOARD_PATIENCE_MS = 5000, /* how long a rank waits for the helper */
};

typedef struct {
    char name[MT_EVENT_NAME_SIZE], unit[24];
    char absent[MT_NODE_REASON_SIZE]; /* "" if it is counted */
    uint64_t scale;
    uint32_t bits, flags; /* as in mt_counter */
    bool is_requested;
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

/* Events and sources are fixed before a second rank sees them. */
typedef struct {
    uint32_t event_count, source_count;
    char trouble[MT_NODE_REASON_SIZE]; /* met while choosing the default events */
    mt_node_source sources[MT_NODE_MAX_SOURCES];
    mt_node_value values[2][MT_NODE_MAX_EVENTS];
    mt_node_event events[MT_NODE_MAX_EVENTS];
} mt_node_table;

enum { MT_HELPER_NONE, MT_HELPER_STARTING, MT_HELPER_READY };

typedef struct {
    atomic_bool is_open;
    int64_t interval_ns; /* as asked for */
    uint32_t request_count;
    char requests[MT_MAX_REQUESTED_EVENTS][MT_EVENT_NAME_SIZE];
    _Atomic uint32_t helper_state, doorbell;
    char helper_failure[MT_NODE_REASON_SIZE]; /* why it could not be started */
    atomic_bool helper_is_lost;
    mt_node_table by_ranks, by_helper;
} mt_board;

typedef struct {
    mt_board *board;
    char path[MT_BOARD_PATH_SIZE];
    int founding_file; /* -1 but in the first rank, until mt_board_open */
} mt_board_seat;

/* The first rank gets an empty board to itself, and the others wait until it calls mt_board_open.
 * It also removes the boards that this user's killed jobs have left. */
mt_status mt_board_join(const char *run_key, mt_board_seat *seat);
void mt_board_open(mt_board_seat *seat);
void mt_board_leave(mt_board_seat *seat);

/* For the helper, which holds no lock. */
mt_status mt_board_visit(const char *path, int *file, mt_board **board);
/* Waits until all ranks are gone, and removes the board. */
void mt_board_outlast(const char *path, int file);

/* Sleeps while *word is `seen`, for at most timeout_ms (-1: no limit). May return early. */
void mt_board_wait(_Atomic uint32_t *word, uint32_t seen, int timeout_ms);
void mt_board_wake(_Atomic uint32_t *word);

#endif
