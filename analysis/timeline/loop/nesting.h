/* Tells steps with a loop inside from steps of which every so many do something more. The calls of
 * both read "A A A B A A A B", so the rest of the evidence decides. */
#ifndef MT_TIMELINE_LOOP_NESTING_H
#define MT_TIMELINE_LOOP_NESTING_H

#include "timeline/loop/homes.h"
#include "timeline/loop/levels.h"

/* A level, and where its marker came in the first part of the run. */
typedef struct mt_marked_level {
    const mt_level *level;
    mt_marks marks;
    const struct mt_marked_level *inner; /* if it was found to be a loop around that one */
} mt_marked_level;

/* Whether the rarer level is the one of the program's steps. Only stacks make that sure. */
typedef enum { MT_NO_CYCLES, MT_NOT_OUTER, MT_LIKELY_OUTER, MT_SURELY_OUTER } mt_nesting;

mt_status mt_judge_nesting(const mt_marked_level *inner, const mt_marked_level *outer,
                           mt_loop_stacks *stacks, mt_nesting *verdict);

#endif
