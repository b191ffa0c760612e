/* Past the cut, full blocks become totals, which take constant space in the spool.
 * The spool is locked for all of these. */
#ifndef MT_RUNTIME_FOLD_H
#define MT_RUNTIME_FOLD_H

#include "base/error.h"
#include "runtime/spool/excerpts.h"

mt_status mt_fold_start(void);

/* Ends the timeline at `ticks`, unless it ended before. */
void mt_fold_cut_timeline(uint64_t ticks);

/* Before the first block is folded: widens the areas, so that none is outgrown and left behind. */
void mt_fold_reserve(void);

/* These need no lock: how many totals there are, whether the least of them were left unsaved, and
 * what the folded calls have cost. */
size_t mt_fold_tally_count(void);
bool mt_fold_lacks_room(void);
uint64_t mt_fold_cost_ticks(void);

/* Adds a block to the totals, and saves them. It counts the channels of `source`, unless that
 * is NULL. */
void mt_fold_block(const mt_block_head *block, size_t words, mt_excerpt_source *source);

#endif
