/* Tells the code that few ranks run at all from code that some only run more of. */
#ifndef MT_TIMELINE_CULPRITS_LONE_H
#define MT_TIMELINE_CULPRITS_LONE_H

#include "timeline/engine/shuffle.h"
#include "timeline/ranks/ranks.h"

/* Sets `is_alone` in the result's culprits, from the ranks' samples. */
mt_status mt_mark_lone_culprits(const mt_ranks *ranks, mt_shuffle *samples, mt_timeline *result);

#endif
