/* The rank's tree of calls, of bounded size. As it fills, new stacks lose first the line of their
 * innermost frame, and then their callers. Any thread may use it, in a section. */
#ifndef MT_RUNTIME_STACKS_TREE_H
#define MT_RUNTIME_STACKS_TREE_H

#include "runtime/unwind/stack.h"

/* The stack's innermost frame, or MT_NO_FRAME. */
int32_t mt_tree_add(const mt_stack *stack);

/* Writes the frames that the spool lacks. */
void mt_tree_save(void);

/* Both, for a thread that must not wait: MT_NO_FRAME if another is at work. */
int32_t mt_tree_try_add(const mt_stack *stack);

#endif
