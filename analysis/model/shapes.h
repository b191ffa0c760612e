/* Frames whose stacks have the same routines, whatever the lines, have one shape. */
#ifndef MT_MODEL_SHAPES_H
#define MT_MODEL_SHAPES_H

#include "model/job.h"

typedef struct {
    struct {
        int32_t parent, routine, is_cut;
    } key;
    int32_t shape;
} mt_shape_entry;

/* Zero is the empty one. */
typedef struct {
    MT_ARRAY(int32_t) of_frames;
    MT_HASH_MAP(mt_shape_entry) known;
} mt_shapes;

/* Takes in the job's frames that it does not have yet. */
mt_status mt_shapes_update(mt_shapes *shapes, const mt_job *job);
void mt_shapes_free(mt_shapes *shapes);

/* The first frame of that shape. */
static inline int32_t mt_shape_of(const mt_shapes *shapes, int32_t frame)
{
    return frame < 0 ? MT_NO_FRAME : shapes->of_frames.rows[frame];
}

#endif
