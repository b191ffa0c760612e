/* After the pass: shares each delay's waits among the code that it lay in. */
#ifndef MT_TIMELINE_CULPRITS_CULPRITS_H
#define MT_TIMELINE_CULPRITS_CULPRITS_H

#include "timeline/culprits/delays.h"

/* Uses up the delays, and fills in the result's culprits but for `is_alone`. */
mt_status mt_list_culprits(mt_delays *delays, const mt_frame_order *order, mt_timeline *result);

#endif
