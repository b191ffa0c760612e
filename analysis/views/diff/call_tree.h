/* Follows a change of wall time down the tree of calls, as far as a few functions account for it.
 */
#ifndef MT_VIEWS_DIFF_CALL_TREE_H
#define MT_VIEWS_DIFF_CALL_TREE_H

#include "views/diff/changes.h"

/* Each row has all that its function calls, MPI too, and no time is in two rows. */
mt_changes_find mt_changes_of_call_tree;

#endif
