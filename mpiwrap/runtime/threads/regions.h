/* The regions of <mpitally.h>. Whoever calls these holds the thread's lock. */
#ifndef MT_RUNTIME_REGIONS_H
#define MT_RUNTIME_REGIONS_H

#include "runtime/threads/threads.h"

void mt_regions_end_all(mt_call *call, mt_thread *thread);
void mt_regions_free(mt_thread *thread);

void mt_region_begin(const char *name);
void mt_region_end(const char *name);

#endif
