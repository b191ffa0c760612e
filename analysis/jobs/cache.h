/* What earlier listings of a log directory found, kept in the reader's own cache directory. It is
 * only an aid: whatever fails here, the logs are read. */
#ifndef MT_JOBS_CACHE_H
#define MT_JOBS_CACHE_H

#include <limits.h>

#include "jobs/log_files.h"

typedef struct {
    char path[PATH_MAX]; /* "" if there can be none */
    char *data;          /* results point into it */
    size_t entries, used;
} mt_jobs_cache;

/* Gives their results to the files that have not changed. */
void mt_jobs_cache_load(mt_jobs_cache *cache, const char *directory, mt_log_files *found);

/* Writes it anew if it lacks a lasting result, or has one of a file that is gone. */
void mt_jobs_cache_save(const mt_jobs_cache *cache, const mt_log_files *found);

#endif
