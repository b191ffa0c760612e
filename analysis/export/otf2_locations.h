/* The archive's locations, which are written one after the other. */
#ifndef MT_EXPORT_OTF2_LOCATIONS_H
#define MT_EXPORT_OTF2_LOCATIONS_H

#include "export/otf2_archive.h"

/* In the number of a location: in place of a thread, and added to the thread whose stacks it has.
 */
enum { MT_OTF2_NODE_COUNTERS = INT32_MAX, MT_OTF2_STACKS = 1 << 30 };

mt_status mt_otf2_begin_location(mt_otf2 *otf2, int32_t rank, int32_t thread);
mt_status mt_otf2_end_location(mt_otf2 *otf2, int32_t rank, int32_t thread, const char *text);

/* Returns an event's time, which the archive then spans. */
uint64_t mt_otf2_seen(mt_otf2 *otf2, uint64_t time_ns);

#endif
