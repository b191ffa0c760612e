/* Draws a listing for people. */
#ifndef MT_JOBS_RENDER_H
#define MT_JOBS_RENDER_H

#include "jobs/listing.h"

mt_status mt_jobs_print(FILE *stream, const mt_listing *listing, size_t top);

/* One page that works offline. The caller checks the stream. */
mt_status mt_jobs_write_page(FILE *stream, const mt_listing *listing, const char *directory);

#endif
