/* Questions about the job's tree of frames. Each function takes MT_NO_FRAME too. */
#ifndef MT_MODEL_FRAMES_H
#define MT_MODEL_FRAMES_H

#include <stdio.h>

#include "model/job.h"

/* NULL for MT_NO_FRAME. */
const mt_job_routine *mt_frame_routine(const mt_job *job, int32_t frame);

/* The innermost frame at or above this one that is the user's own code. If the stack has none, the
 * outermost of a general library; failing that, the frame itself. */
int32_t mt_frame_own(const mt_job *job, int32_t frame);

/* The innermost frame at or above this one that runs the routine, or MT_NO_FRAME. */
int32_t mt_frame_of_routine(const mt_job *job, int32_t frame, int32_t routine);

/* The innermost frame that both stacks have, or MT_NO_FRAME. */
int32_t mt_frame_common(const mt_job *job, int32_t a, int32_t b);

/* "name (file.c:12)", with the line being run; "name" if that is not known; "" for MT_NO_FRAME.
 * Not defused. */
const char *mt_frame_text(const mt_job *job, int32_t frame, char text[MT_PLACE_TEXT_SIZE]);

/* The same with the routine's first line; "" for MT_ABSENT. */
const char *mt_routine_text(const mt_job *job, int32_t routine, char text[MT_PLACE_TEXT_SIZE]);

/* The routines' names, outermost first, joined by ";". Frames that are missing read "[cut]", and
 * MT_NO_FRAME "[unknown]". A name has no ";" of its own. */
void mt_frame_print_stack(const mt_job *job, int32_t frame, FILE *stream);

/* The same as a text, which the caller frees. NULL if memory is short. */
char *mt_frame_stack_text(const mt_job *job, int32_t frame);

#endif
