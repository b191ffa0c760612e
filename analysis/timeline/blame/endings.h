/* The waits at the ranks' ends, which no completed call shows. */
#ifndef MT_TIMELINE_BLAME_ENDINGS_H
#define MT_TIMELINE_BLAME_ENDINGS_H

#include "timeline/blame/blame.h"

/* Adds the waits to `bins` too. */
mt_status mt_blame_finalize(mt_blame *blame, mt_bins *bins);

/* The time in calls that never returned. Reads the mt_standing rows. */
mt_status mt_blame_unfinished(mt_blame *blame, mt_shuffle *standings);

#endif
