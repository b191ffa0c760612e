/* What each rank of a job is doing, cut down from its profile so that any number fit in memory. */
#ifndef MT_STATUS_SNAPSHOT_H
#define MT_STATUS_SNAPSHOT_H

#include <stdbool.h>
#include <stdio.h>

#include "base/rows.h"
#include "model/finalizing.h"
#include "model/index.h"
#include "model/place.h"

enum { MT_SNAPSHOT_NONE = -1 };

typedef enum {
    MT_RANK_UNSEEN, /* no file, or none that can be read */
    MT_RANK_ALIVE,
    MT_RANK_SILENT, /* killed, or on another host and not heard of */
    MT_RANK_FINALIZED,
    MT_RANK_ABORTED,
    MT_RANK_EXITED,
} mt_rank_state;

/* Sites and communicators are rows of the snapshot, or MT_SNAPSHOT_NONE. */
typedef struct {
    const char *function, *place;
} mt_snapshot_site;

typedef struct {
    mt_op_kind kind;
    int32_t site, comm, peer, tag;
    int64_t bytes, sequence;
} mt_snapshot_op;

/* A thread in a call, or between calls: then `site` is its last one, and the time is since then. */
typedef struct {
    int32_t rank, thread, site;
    bool is_in_mpi;
    int64_t duration_ns, polls;
    int64_t unlisted_ops;
    size_t first_op, ops;
    /* Between calls, by the latest sample since the last: "asleep in f (app.c:3)", or NULL. */
    const char *standing;
    int64_t standing_age_ns; /* at the rank's end, or its last sign of life */
} mt_snapshot_thread;

/* The latest collective that a rank has entered on a communicator. */
typedef struct {
    int32_t comm, site;
    int64_t sequence;
} mt_snapshot_step;

typedef struct {
    int32_t peer;
    int64_t sent, received; /* messages */
} mt_snapshot_traffic;

typedef struct {
    const char *name;
    size_t first_range, ranges; /* 0 ranges until a thread waits on it */
} mt_snapshot_comm;

typedef struct {
    mt_rank_state state;
    int64_t seen_epoch_ns, ran_ns;
    int64_t end_ns;   /* its end or its last sign of life, on a clock that all ranks share */
    bool is_end_seen; /* end_ns is its end */
    int32_t end_signal, exit_status; /* 0 if not known */
    int64_t read_after_ns;           /* how long after the first rank's file this one's was read */
    bool has_traffic;                /* false if the snapshot had no room for its counts */
    size_t first_thread, threads;    /* those in MPI, then at most one that is not */
    size_t first_step, steps, first_traffic, traffics;
} mt_snapshot_rank;

/* Zero is the empty snapshot. Its texts are safe for a terminal. */
typedef struct {
    const char *command;
    const char *first_host; /* of the rank that was added first */
    int64_t first_start_epoch_ns;
    bool lacks_operations;            /* what the calls wait for is not known */
    MT_ARRAY(mt_snapshot_rank) ranks; /* a row for every rank of the world */
    MT_ARRAY(mt_snapshot_thread) threads;
    MT_ARRAY(mt_snapshot_op) ops;
    MT_ARRAY(mt_snapshot_step) steps;
    MT_ARRAY(mt_snapshot_traffic) traffic; /* each rank's by peer */
    MT_ARRAY(mt_snapshot_site) sites;
    MT_ARRAY(mt_snapshot_comm) comms;
    MT_ARRAY(mt_range_row) members;
    const char *trouble; /* with the first file that could not be read, or NULL */
    int64_t unreadable;
    mt_finalizing finalizing;
    mt_index *site_index, *comm_index;
    struct mt_text_pool *texts;
} mt_snapshot;

mt_status mt_snapshot_add(mt_snapshot *snapshot, const mt_profile *profile, mt_places **places,
                          int64_t read_after_ns);

/* Adds every rank that can be read. Fails if there is none, or if they are of several runs. */
mt_status mt_snapshot_read(mt_snapshot *snapshot, const char *directory, mt_places **places);
void mt_snapshot_free(mt_snapshot *snapshot);

mt_status mt_snapshot_add_site(mt_snapshot *snapshot, const char *function, const mt_place *place,
                               int32_t *site);

/* Sets its state and end, once it has its exit status. *died_ns is when it was found gone, if so.
 */
void mt_snapshot_set_end(mt_snapshot_rank *rank, int32_t ending, int64_t seen_ns,
                         const int64_t *died_ns);

/* "" for MT_SNAPSHOT_NONE. */
const char *mt_snapshot_function(const mt_snapshot *snapshot, int32_t site);
/* "MPI_Recv at main (ring.c:20)". */
void mt_snapshot_print_site(FILE *out, const mt_snapshot *snapshot, int32_t site);
size_t mt_snapshot_count(const mt_snapshot *snapshot, mt_rank_state state);

/* A loop over the rows that one rank or thread has of a table. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `row` is being declared */
#define MT_SLICE(row, array, first, length)                                                        \
    for (__typeof__(*(array)->rows) *row = (length) ? &(array)->rows[first] : NULL;                \
         row && row < (array)->rows + (first) + (length); row++)
/* NOLINTEND(bugprone-macro-parentheses) */
#define MT_EACH_OP(op, snapshot, thread)                                                           \
    MT_SLICE (op, &(snapshot)->ops, (thread)->first_op, (thread)->ops)
#define MT_EACH_THREAD(thread, snapshot, rank)                                                     \
    MT_SLICE (thread, &(snapshot)->threads, (snapshot)->ranks.rows[rank].first_thread,             \
              (snapshot)->ranks.rows[rank].threads)

#endif
