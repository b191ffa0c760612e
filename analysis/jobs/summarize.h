/* From an unfinished log to its summary, and to the finished log. */
#ifndef MT_JOBS_SUMMARIZE_H
#define MT_JOBS_SUMMARIZE_H

#include "log/reader.h"

/* A failure's text is to follow the log's name. MT_ERR_RUNNING if the job still runs. */
mt_status mt_summarize_log(const mt_log *log, const char *path, FILE *summary);

/* Replaces the file at `path`, with the same permissions. */
mt_status mt_finish_log(const mt_log *log, const char *path);

#endif
