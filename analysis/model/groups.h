/* Tells which ranks have the same job. A rank that does more or less of the others' work, or more
 * beside it, has theirs; one that does other work and makes other calls has its own. */
#ifndef MT_MODEL_GROUPS_H
#define MT_MODEL_GROUPS_H

#include "model/shapes.h"

/* Zero is the empty one. */
typedef struct {
    MT_ARRAY(struct mt_rank_class) classes;
    mt_shapes shapes;
} mt_groups;

/* For the job's last rank, once it has its sites and stacks. `frames` has the job's frame for each
 * of the profile's. */
mt_status mt_groups_add(mt_groups *groups, mt_job *job, const mt_profile *profile,
                        const int32_t *frames);

/* Gives the ranks their groups, numbered in the order of their first ranks. */
void mt_groups_finish(mt_groups *groups, mt_job *job);
void mt_groups_free(mt_groups *groups);

#endif
