/* Programs that got slower. */
#ifndef MT_JOBS_SLOWER_H
#define MT_JOBS_SLOWER_H

#include "jobs/listing.h"

/* Fills listing->slower, once the slow nodes are known. */
mt_status mt_slower_find(mt_listing *listing);

#endif
