/* Pairs the rows of two jobs, to find what changed between them. */
#ifndef MT_VIEWS_DIFF_CHANGES_H
#define MT_VIEWS_DIFF_CHANGES_H

#include "base/pool.h"
#include "model/index.h"
#include "model/job.h"

/* Index 0 is before and 1 after. */
typedef struct {
    const char *name, *unit;
    double amounts[2]; /* times are those of the mean rank; NAN if that job did not measure it */
    double calls[2];   /* of all ranks; NAN for a counter */
    double weight;     /* the size of the change, for the order */
    bool is_mpi;       /* in the call tree: it is a call, or a part of the layer around one */
} mt_change;

/* Zero is the empty one. */
typedef struct {
    MT_ARRAY(mt_change) list;
    double whole[2]; /* that the rows add up to, if it is not 0 */
    mt_index *index;
    mt_text_pool *texts;
} mt_changes;

/* Each fills an empty list, in no order. */
typedef mt_status mt_changes_find(const mt_job *const jobs[2], mt_changes *changes);
mt_changes_find mt_changes_of_functions, mt_changes_of_sites, mt_changes_of_regions,
    mt_changes_of_counters;

/* These stay empty unless both jobs were sampled. The states are those of the thread that
 * initialised MPI, so they add up to the wall time. */
mt_changes_find mt_changes_of_states, mt_changes_of_code, mt_changes_of_culprits;

/* Whether a change is small beside `whole_ns`, and no more than what chance does to the samples
 * that stand for `sampled_ns` of both jobs together. All are times of the mean rank. */
bool mt_change_is_chance(const mt_job *const jobs[2], double change_ns, double sampled_ns,
                         double whole_ns);

/* Adds to the time of one side of the row with that name. NULL if memory is short. */
mt_change *mt_changes_add(mt_changes *changes, const char *name, int side, double rank_ns);

void mt_changes_free(mt_changes *changes);

#endif
