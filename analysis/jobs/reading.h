/* Gives each log that has none its result. */
#ifndef MT_JOBS_READING_H
#define MT_JOBS_READING_H

#include "jobs/log_files.h"

mt_status mt_log_files_read(mt_log_files *found);

#endif
