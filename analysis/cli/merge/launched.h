/* Makes one team of the processes that a launcher has started, if it has. */
#ifndef MT_CLI_MERGE_LAUNCHED_H
#define MT_CLI_MERGE_LAUNCHED_H

#include "timeline/engine/team.h"

/* Returns the exit status. */
typedef int mt_team_work(const mt_team *team, const void *context);

/* Runs `work` on all those processes; where MPI cannot join them, on the first alone, with a
 * message. With 0 threads each takes its share of the cores. Returns the exit status. */
int mt_launched_run(int32_t threads, mt_team_work *work, const void *context);

#endif
