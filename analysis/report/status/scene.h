/* What each rank of a job is doing, cut down from its profile so that any number fit in memory. */
#ifndef MT_REPORT_STATUS_SCENE_H
#define MT_REPORT_STATUS_SCENE_H

#include <stdbool.h>
#include <stdio.h>

#include "model/index.h"
#include "model/place.h"
#include "model/rows.h"

enum { MT_SCENE_NONE = -1 };

typedef enum {
    MT_FATE_UNSEEN, /* no file, or none that can be read */
    MT_FATE_ALIVE,
    MT_FATE_SILENT, /* killed, or on another host and not heard of */
    MT_FATE_FINALIZED,
    MT_FATE_ABORTED,
    MT_FATE_EXITED,
} mt_fate;

/* Sites and communicators are rows of the scene, or MT_SCENE_NONE. */
typedef struct {
    const char *function, *place;
} mt_scene_site;

typedef struct {
    mt_op_kind kind;
    int32_t site, comm, peer, tag;
    int64_t bytes, sequence;
} mt_scene_op;

/* A thread in a call, or between calls: then `site` is its last one, and the time is since then. */
typedef struct {
    int32_t rank, thread, site;
    bool is_in_mpi;
    int64_t duration_ns, polls;
    int64_t unlisted_ops;
    size_t first_op, ops;
} mt_scene_thread;

/* The latest collective that a rank has entered on a communicator. */
typedef struct {
    int32_t comm, site;
    int64_t sequence;
} mt_scene_step;

typedef struct {
    int32_t peer;
    int64_t sent, received; /* messages */
} mt_scene_traffic;

typedef struct {
    const char *name;
    size_t first_range, ranges; /* 0 ranges until a thread waits on it */
} mt_scene_comm;

typedef struct {
    mt_fate fate;
    int64_t seen_epoch_ns, ran_ns;
    int64_t read_after_ns; /* how long after the first rank's file this one's was read */
    bool has_traffic;      /* false if the scene had no room for its counts */
    size_t first_thread, threads, first_step, steps, first_traffic, traffics;
} mt_scene_rank;

/* Zero is the empty scene. Its texts are safe for a terminal. */
typedef struct {
    const char *command;
    MT_ARRAY(mt_scene_rank) ranks; /* a row for every rank of the world */
    MT_ARRAY(mt_scene_thread) threads;
    MT_ARRAY(mt_scene_op) ops;
    MT_ARRAY(mt_scene_step) steps;
    MT_ARRAY(mt_scene_traffic) traffic; /* each rank's by peer */
    MT_ARRAY(mt_scene_site) sites;
    MT_ARRAY(mt_scene_comm) comms;
    MT_ARRAY(mt_range_row) members;
    const char *trouble; /* with the first file that could not be read, or NULL */
    int64_t unreadable;
    mt_index *site_index, *comm_index;
    struct mt_text_pool *texts;
} mt_scene;

mt_status mt_scene_add(mt_scene *scene, const mt_profile *profile, mt_places **places,
                       int64_t read_after_ns);

/* Adds every rank that can be read. Fails if there is none, or if they are of several runs. */
mt_status mt_scene_read(mt_scene *scene, const char *directory, mt_places **places);
void mt_scene_free(mt_scene *scene);

/* "" for MT_SCENE_NONE. */
const char *mt_scene_function(const mt_scene *scene, int32_t site);
/* "MPI_Recv at main (ring.c:20)". */
void mt_scene_print_site(FILE *out, const mt_scene *scene, int32_t site);
size_t mt_scene_count(const mt_scene *scene, mt_fate fate);

/* A loop over the rows that one rank or thread has of a table. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `row` is being declared */
#define MT_SLICE(row, array, first, length)                                                        \
    for (__typeof__(*(array)->rows) *row = (length) ? &(array)->rows[first] : NULL;                \
         row && row < (array)->rows + (first) + (length); row++)
/* NOLINTEND(bugprone-macro-parentheses) */
#define MT_EACH_OP(op, scene, thread)                                                              \
    MT_SLICE (op, &(scene)->ops, (thread)->first_op, (thread)->ops)
#define MT_EACH_THREAD(thread, scene, rank)                                                        \
    MT_SLICE (thread, &(scene)->threads, (scene)->ranks.rows[rank].first_thread,                   \
              (scene)->ranks.rows[rank].threads)

#endif
