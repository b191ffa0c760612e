/* What a listing says in words. */
#ifndef MT_JOBS_SENTENCES_H
#define MT_JOBS_SENTENCES_H

#include "jobs/listing.h"
#include "views/lines.h"
#include "words/words.h"

#define MT_NS_PER_HOUR 3.6e12

mt_short_text mt_jobs_date(const mt_listed_job *job, bool for_readers);
mt_short_text mt_jobs_core_hours(double ns);
mt_phrase mt_jobs_name(const mt_listed_job *job); /* "1234.0" */

void mt_jobs_headline(const mt_listing *listing, mt_lines *lines);
/* The first `most` slow nodes, and as many programs that got slower. */
void mt_jobs_alerts(const mt_listing *listing, size_t most, mt_lines *lines);
/* What the listing leaves out. */
void mt_jobs_omissions(const mt_listing *listing, mt_lines *lines);

#endif
