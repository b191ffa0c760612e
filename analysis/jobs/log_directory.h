/* Where a centre's log directory is, and whether it is set up as it should be. */
#ifndef MT_JOBS_LOG_DIRECTORY_H
#define MT_JOBS_LOG_DIRECTORY_H

#include <limits.h>
#include <stdbool.h>

#include "base/error.h"

/* The one that this user's jobs log to: the variable's, else the installation's. */
mt_status mt_log_directory_find(char directory[PATH_MAX]);

/* Jobs say nothing when they cannot log, so this is where an administrator hears of wrong modes. */
void mt_log_directory_advise(const char *directory, bool has_logs);

#endif
