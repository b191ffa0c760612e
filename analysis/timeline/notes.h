/* Says what the timeline's results leave out. */
#ifndef MT_TIMELINE_NOTES_H
#define MT_TIMELINE_NOTES_H

#include "timeline/engine/shuffle.h"
#include "timeline/ranks/ranks.h"

/* On the root, with the scan's notes. Where waits are missing, it marks the ideal time as an
 * estimate. */
mt_status mt_note_gaps(const mt_ranks *ranks, mt_shuffle *scan_notes, mt_timeline *result);

#endif
