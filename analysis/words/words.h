/* Figures and places as people read them. The results are values, so they can be used inside a
 * call: printf("%s", mt_words_ns(ns).text). What was not measured reads "-". */
#ifndef MT_WORDS_WORDS_H
#define MT_WORDS_WORDS_H

#include "model/job.h"

typedef struct {
    char text[48];
} mt_short_text;

typedef struct {
    char text[2 * MT_PLACE_TEXT_SIZE];
} mt_phrase;

mt_short_text mt_words_ns(double ns);         /* "350 us", "1.24 s", "2.5 h" */
mt_short_text mt_words_bytes(double bytes);   /* "12.5 MB" */
mt_short_text mt_words_count(double count);   /* "12,500", "3.20 M" */
mt_short_text mt_words_percent(double ratio); /* "45%", "0.3%" */

/* "MPI_Send in main (app.c:12)"; "" for MT_ABSENT. */
mt_phrase mt_words_site(const mt_job *job, int32_t site);

/* "main (app.c:12)"; "" for MT_ABSENT. */
mt_phrase mt_words_place(const mt_job *job, int32_t site);

/* "SIGSEGV", or "signal 40". */
mt_short_text mt_words_signal(int signal);

/* "s" unless the count is 1. */
const char *mt_words_plural(int64_t count);

#endif
