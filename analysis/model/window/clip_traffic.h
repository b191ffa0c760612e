/* Counts a rank's bytes and messages anew, by the rules of trace/spool/adding.h. */
#ifndef MT_MODEL_WINDOW_CLIP_TRAFFIC_H
#define MT_MODEL_WINDOW_CLIP_TRAFFIC_H

#include "model/window/part.h"

/* For each of the part's calls: its site, or -1 if it does not count. */
typedef MT_ARRAY(int32_t) mt_call_sites;

/* Adds to the sites' bytes, and replaces the peers and sizes. */
mt_status mt_clip_traffic(mt_window_part *part, const mt_call_sites *sites);

#endif
