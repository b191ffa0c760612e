/* Tells steps with a loop inside from steps of which every so many do something more. The calls of
 * both read "A A A B A A A B", so the rest of the evidence decides. */
#ifndef MT_TIMELINE_LOOP_NESTING_H
#define MT_TIMELINE_LOOP_NESTING_H

#include "timeline/loop/homes.h"
#include "timeline/loop/levels.h"

typedef MT_ARRAY(mt_mark) mt_marks;

/* A level, and where its marker came in the first part of the run. */
typedef struct {
    const mt_level *level;
    mt_marks marks;
} mt_marked_level;

/* Sets *is_outer if the rarer level is the one of the program's steps. */
mt_status mt_judge_nesting(const mt_marked_level *inner, const mt_marked_level *outer,
                           mt_loop_stacks *stacks, bool *is_outer);

#endif
