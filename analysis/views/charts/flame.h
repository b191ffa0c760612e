/* The rows of a flame graph: time by stack, in and outside MPI, with the lines of a function as
 * one.
 */
#ifndef MT_VIEWS_CHARTS_FLAME_H
#define MT_VIEWS_CHARTS_FLAME_H

#include "model/frame_index.h"
#include "model/shapes.h"

typedef struct {
    struct {
        int32_t frame;    /* a shape, or MT_NO_FRAME */
        int32_t state;    /* mt_doing */
        int32_t function; /* of MPI, or MT_ABSENT */
        int32_t is_rest;  /* in functions below the frame that are too small to list */
    } key;
    int64_t duration_ns;
} mt_flame_row;

typedef MT_HASH_MAP(mt_flame_row) mt_flame;

/* What all the flames of a job are made from. */
typedef struct {
    const mt_job *job;
    mt_frame_index *frames;
    mt_shapes shapes;
} mt_flame_maker;

/* Close it even if this fails. */
mt_status mt_flame_maker_open(const mt_job *job, mt_flame_maker *maker);
void mt_flame_maker_close(mt_flame_maker *maker);

/* Of a rank, or of the job if that is NULL. A shape with less than 1 / `parts` of the time that was
 * not idle is not listed. A rank has its time in MPI only if its trace is at hand. Free the flame
 * with mt_hash_free even if this fails. */
mt_status mt_flame_make(const mt_flame_maker *maker, const mt_job_rank *rank, int64_t parts,
                        mt_flame *flame);

#endif
