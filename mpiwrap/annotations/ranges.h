/* The open ranges of NVTX and Kokkos, which end by their place or number, as regions, which end by
 * their name. This module is loaded as their tool; see loader/annotations.h. */
#ifndef MT_ANNOTATIONS_RANGES_H
#define MT_ANNOTATIONS_RANGES_H

#include <stdint.h>

/* Each thread has a stack for each `owner`. A range whose name is NULL is no region. Both give the
 * range's depth, from 0, or -1 if there is none. */
int mt_range_push(const void *owner, const char *name);
int mt_range_pop(const void *owner);

/* These need not nest. A region belongs to one thread, so if another ends the range, the region
 * ends when its own thread next begins or ends one. */
uint64_t mt_range_start(const char *name);
void mt_range_end(uint64_t id);

#endif
