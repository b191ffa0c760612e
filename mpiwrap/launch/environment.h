/* What `mpitally record` and the wrapper tell each other through the environment. */
#ifndef MT_LAUNCH_ENVIRONMENT_H
#define MT_LAUNCH_ENVIRONMENT_H

#include <string.h>

#include "base/launcher.h"

#define MT_WRAPPER_FILE "libmpitally.so"

/* The loader splits LD_PRELOAD at the first two and expands the third, with no way to quote. */
#define MT_PRELOAD_SPECIALS " :$"

/* The process that `record` became, and an empty memory file that it holds open: process id,
 * descriptor, inode. Any descendant that starts MPI makes the file read-only. */
#define MT_NO_MPI_VARIABLE "MPITALLY_INTERNAL_NO_MPI"
#define MT_NO_MPI_FORMAT "%d:%d:%ju"

/* Takes the wrapper out of a value of LD_PRELOAD, in place, unless `stays` says otherwise of its
 * path. That may be NULL. */
static inline void mt_preload_drop_wrapper(char *item, bool (*stays)(const char *path))
{
    while (*item) {
        size_t length = strcspn(item, ": ");
        char separator = item[length];
        item[length] = '\0';
        const char *slash = strrchr(item, '/');
        bool goes = !strncmp(slash ? slash + 1 : item, MT_WRAPPER_FILE, strlen(MT_WRAPPER_FILE)) &&
                    !(stays && stays(item));
        item[length] = separator;
        char *next = item + length + (separator != '\0');
        if (goes)
            memmove(item, next, strlen(next) + 1);
        else
            item = next;
    }
}

/* Whether this process should say what is true of the whole job. MPI has not started, so only
 * the launcher can tell which rank it is. */
static inline bool mt_launch_speaks_for_job(void)
{
    mt_launcher launcher;
    mt_launcher_find(&launcher);
    return launcher.rank == 0;
}

#endif
