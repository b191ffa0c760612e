/* Names a rank's compute stretches by the regions that were open during them. */
#ifndef MT_TIMELINE_SCAN_REGIONS_H
#define MT_TIMELINE_SCAN_REGIONS_H

#include "timeline/engine/scratch.h"
#include "trace/file.h"

typedef struct mt_region_finder mt_region_finder;

/* Leaves *finder NULL if the rank has no visits. Free it also on failure. */
mt_status mt_region_finder_open(mt_file *file, size_t region_count, mt_scratch *scratch,
                                mt_region_finder **finder);

/* The innermost region in which the thread spent more than half of that time, or -1. Ask in time
 * order. */
int32_t mt_region_finder_find(mt_region_finder *finder, int32_t thread, int64_t start_ns,
                              int64_t end_ns);

/* Tells whether every answer was right. Takes NULL. */
mt_status mt_region_finder_free(mt_region_finder *finder);

#endif
