/* Finds the job's frames for those of a rank. One thread uses an index at a time. */
#ifndef MT_MODEL_FRAME_INDEX_H
#define MT_MODEL_FRAME_INDEX_H

#include "model/job.h"

typedef struct mt_frame_index mt_frame_index;

/* Close it also after a failure. */
mt_status mt_frame_index_open(const mt_job *job, mt_frame_index **opened);
void mt_frame_index_close(mt_frame_index *index);

/* Sets *frames, which the caller frees, to the job's innermost frame for each of the profile's, or
 * MT_NO_FRAME where the job has none. The profile needs its modules and frames. */
mt_status mt_frame_index_map(mt_frame_index *index, const mt_profile *profile, int32_t **frames);

/* ---- For the merge ---- */

/* An index of an empty job, which mt_frame_index_map then gives the routines and frames that it
 * lacks. Their names come from `places`, unless they are remembered. */
mt_status mt_frame_index_create(mt_job *job, mt_places **places, mt_frame_index **index);

typedef enum {
    MT_REMEMBER_BY_BUILD_ID, /* the earlier job may be of another run */
    MT_REMEMBER_NAMED,
    MT_REMEMBER_ALL, /* no module is read again */
} mt_remembering;

/* Takes names from an earlier job, which must outlive the index. */
mt_status mt_frame_index_remember(mt_frame_index *index, const mt_job *earlier,
                                  mt_remembering what);

/* After that: whether a module is gone or was rebuilt, so that the earlier names are all there is.
 */
mt_status mt_frame_index_is_lost(mt_frame_index *index, const mt_module_row *module, bool *is_lost);

/* A frame of that routine alone, without its callers. */
mt_status mt_frame_index_add_cut(mt_frame_index *index, int32_t routine, int32_t *frame);

#endif
