/* What the long tables of a job's traces say: matched messages, one clock, waits and their origins,
 * the critical path, and a picture of bounded size. tables/tables.h has the results. */
#ifndef MT_TIMELINE_TIMELINE_H
#define MT_TIMELINE_TIMELINE_H

#include "timeline/engine/team.h"
#include "timeline/ranks/input.h"
#include "timeline/tables/tables.h"

/* Every process of the team calls it. Only the root gives input and gets a result; the others may
 * pass NULL for both. A rank file that cannot be read gives a note, not a failure. */
mt_status mt_timeline_merge(const mt_team *team, const mt_timeline_input *input,
                            mt_timeline *timeline);

#endif
