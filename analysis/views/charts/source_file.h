/* Reads a source file that a trace names. A trace may come from anybody and name any file, and a
 * report gets passed on, so it is read only if it can be the source of that run. */
#ifndef MT_VIEWS_CHARTS_SOURCE_FILE_H
#define MT_VIEWS_CHARTS_SOURCE_FILE_H

#include "model/job.h"

/* Sets *text, which the caller frees. If it fails, the error's text tells a reader why. */
mt_status mt_source_file_read(const mt_job *job, const mt_job_routine *routine, char **text);

#endif
