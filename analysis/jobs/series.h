/* Runs that can be compared: complete ones of one user, command line and number of ranks, without
 * those that are known to have had a slow node. */
#ifndef MT_JOBS_SERIES_H
#define MT_JOBS_SERIES_H

#include "jobs/listing.h"

/* Gets the runs oldest first, and may reorder them. `room` holds twice as many numbers. */
typedef mt_status mt_series_visit(void *context, const mt_listed_job **runs, size_t count,
                                  double *room);

mt_status mt_series_each(const mt_listing *listing, mt_series_visit *visit, void *context);

/* Sorts their wall times into `room`. */
double mt_series_median_ns(const mt_listed_job *const *runs, size_t count, double *room);

#endif
