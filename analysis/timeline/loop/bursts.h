/* Finds steps that no call marks: a piece of work, and then a burst of calls that are all alike. */
#ifndef MT_TIMELINE_LOOP_BURSTS_H
#define MT_TIMELINE_LOOP_BURSTS_H

#include "timeline/loop/homes.h"
#include "timeline/loop/levels.h"

/* Zero is that there are none; free(bursts.ends.rows) ends it. */
typedef struct {
    int64_t least_work_ns, least_passes; /* between bursts, and in one */
    MT_ARRAY(int64_t) ends;              /* their last calls */
} mt_bursts;

/* Takes the marks of a level, and zeroed bursts. */
mt_status mt_find_bursts(const mt_marks *marks, const mt_loop_stacks *stacks, mt_bursts *bursts);

/* Reads to the end, and makes each burst one pass of the level, which then points into them. */
mt_status mt_list_burst_ends(mt_symbol_reader *reader, mt_bursts *bursts, mt_level *level);

#endif
