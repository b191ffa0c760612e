/* The lines of the job's chief functions, with their time and, where it is found, their text. */
#ifndef MT_VIEWS_CHARTS_SOURCE_H
#define MT_VIEWS_CHARTS_SOURCE_H

#include "model/job.h"

enum { MT_MAX_SOURCE_LINE = 200 /* bytes; a longer one is cut */ };

typedef struct {
    int32_t line;
    int64_t self_ns;  /* in the line itself */
    int64_t total_ns; /* with what it calls, MPI too; a recursion counts once */
    const char *text; /* NULL if the source is not shown */
} mt_source_line;

/* Summed over ranks and threads, without idle time. */
typedef struct {
    int32_t routine;
    int64_t self_ns, total_ns;
    const char *absent;             /* why it has no text, or "" */
    MT_ARRAY(mt_source_line) lines; /* rising: those with the most time, and their neighbours */
} mt_listing;

typedef struct {
    MT_ARRAY(mt_listing) list; /* by falling self time */
    mt_text_pool *texts;
} mt_listings;

/* Free them even if this fails. */
mt_status mt_listings_make(const mt_job *job, size_t most, bool with_text, mt_listings *listings);
void mt_listings_free(mt_listings *listings);

#endif
