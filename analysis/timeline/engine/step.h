/* A step of the merge: tasks that read some shuffles and write others, on all of a team's threads.
 */
#ifndef MT_TIMELINE_ENGINE_STEP_H
#define MT_TIMELINE_ENGINE_STEP_H

#include "timeline/engine/shuffle_writer.h"

enum { MT_STEP_MAX_SHUFFLES = 12 };

/* `writers` are this thread's, one for each of the step's outputs. */
typedef mt_status mt_step_task(void *context, int32_t index, int32_t thread,
                               mt_shuffle_writer *writers);

typedef struct {
    const char *activity;  /* for the progress line */
    const int32_t *firsts; /* process p runs the tasks from firsts[p] up to firsts[p + 1] */
    mt_step_task *task;
    void *context;
    mt_shuffle *outputs[MT_STEP_MAX_SHUFFLES]; /* the tasks have writers for these */
    mt_shuffle *others[MT_STEP_MAX_SHUFFLES];  /* and use these too, whose failure is the step's */
} mt_step;

/* The whole team calls it. */
mt_status mt_step_run(const mt_team *team, const mt_step *step);

#endif
