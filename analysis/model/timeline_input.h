/* What the timeline needs to know of a job. */
#ifndef MT_MODEL_TIMELINE_INPUT_H
#define MT_MODEL_TIMELINE_INPUT_H

#include "model/job.h"

/* It points into the job. Zero is the empty one; free it also after a failure. */
typedef struct {
    mt_timeline_input input;
    mt_timeline_rank *ranks; /* the input's */
    int32_t *regions, *frame_parents, *frame_routines;
    struct mt_text_pool *texts;
} mt_job_input;

/* Of an open job that has its ranks' files, whose short tables it reads. It has no job_file. */
mt_status mt_job_timeline_input(const mt_job *job, mt_job_input *made);
void mt_job_input_free(mt_job_input *made);

/* For the merge: each rank's frames as it comes (the input frees them), and then the rest. */
mt_status mt_job_input_take_frames(mt_job_input *made, const mt_profile *profile, int32_t *frames);
mt_status mt_job_input_finish(mt_job_input *made, const mt_job *job);

#endif
