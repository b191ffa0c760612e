/* From a log directory to its listing. */
#ifndef MT_JOBS_CENTRE_H
#define MT_JOBS_CENTRE_H

#include "jobs/cache.h"
#include "jobs/listing.h"

typedef struct {
    bool has_user;
    uid_t user;
    int64_t since_epoch_ns;
} mt_jobs_filter;

typedef struct {
    mt_listing listing;
    mt_log_files found; /* the listing points into these two */
    mt_jobs_cache cache;
} mt_centre;

/* Names on standard error each log that it skips. Close the centre even if this fails. */
mt_status mt_centre_open(const char *directory, mt_jobs_filter filter, mt_centre *centre);
void mt_centre_close(mt_centre *centre);

#endif
