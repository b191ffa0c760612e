/* A user's dated folders in the centre's log directory: LOGDIR/USER/YYYY-MM-DD.
 *
 * Whoever owns a folder can remove what is in it, sticky bit or not, so no folder that a user makes
 * is shared. */
#ifndef MT_RUNTIME_HELPER_LOG_FOLDER_H
#define MT_RUNTIME_HELPER_LOG_FOLDER_H

#include <stdbool.h>
#include <sys/types.h>
#include <time.h>

typedef struct {
    int descriptor;
    mode_t file_mode; /* lets the group read only if that is the centre's */
} mt_log_folder;

/* Opens the user's own folder, and makes it if need be. The umask must be 0. */
bool mt_log_folder_open(const char *log_directory, mt_log_folder *folder);

/* A descriptor of the day's folder in it, or -1. */
int mt_log_folder_open_day(const mt_log_folder *folder, time_t moment, bool makes);

#endif
