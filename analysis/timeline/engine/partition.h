/* Arrays whose rows are dealt out to a team's processes: process p has those from firsts[p] up to
 * firsts[p + 1]. */
#ifndef MT_TIMELINE_ENGINE_PARTITION_H
#define MT_TIMELINE_ENGINE_PARTITION_H

#include "timeline/engine/team.h"

/* Cuts the rows from `first` up to `end` into parts of about equal weight: firsts[0] to
 * firsts[parts]. */
void mt_partition_divide(int32_t first, int32_t end, const int64_t *weights, int32_t parts,
                         int32_t *firsts);

/* Gives every process the others' rows. The whole team calls this and the next. */
mt_status mt_partition_share(const mt_team *team, const int32_t *firsts, void *rows,
                             size_t row_size);

/* Overwrites the other processes' `data` with the root's. */
mt_status mt_copy_from_root(const mt_team *team, void *data, size_t size);

#endif
