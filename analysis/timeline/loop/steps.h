/* Cuts one rank's run into the steps of a level. */
#ifndef MT_TIMELINE_LOOP_STEPS_H
#define MT_TIMELINE_LOOP_STEPS_H

#include "timeline/loop/levels.h"
#include "timeline/loop/periods.h"
#include "timeline/ranks/ranks.h"

/* Reads to the end. Appends the periods, on the node's clock; none if too few steps are left. */
mt_status mt_cut_steps(mt_symbol_reader *reader, const mt_level *level, const mt_rank_facts *facts,
                       mt_periods *periods);

#endif
