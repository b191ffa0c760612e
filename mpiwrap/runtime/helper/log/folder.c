#include "runtime/helper/log/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FLAGS = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC };

static mode_t folder_mode(const mt_log_folder *folder)
{
    return folder->file_mode | (folder->file_mode & (S_IRUSR | S_IRGRP)) >> 2;
}

static void name_user(char name[NAME_MAX])
{
    const struct passwd *user = getpwuid(geteuid());
    if (user && *user->pw_name && *user->pw_name != '.' && !strchr(user->pw_name, '/'))
        snprintf(name, NAME_MAX, "%.200s", user->pw_name);
    else
        snprintf(name, NAME_MAX, "%u", geteuid());
}

/* 1 if the name is now the user's folder, 0 if it is somebody else's, -1 if no name will do. */
static int try_name(int parent, const char *name, mt_log_folder *folder)
{
    bool is_made = mkdirat(parent, name, folder_mode(folder)) == 0;
    struct stat about;
    if (fstatat(parent, name, &about, AT_SYMLINK_NOFOLLOW) != 0)
        return -1;
    folder->descriptor = openat(parent, name, OPEN_FLAGS);
    if (folder->descriptor >= 0 && fstat(folder->descriptor, &about) == 0 &&
        about.st_uid == geteuid())
        return 1;
    if (folder->descriptor >= 0)
        close(folder->descriptor);
    /* A file system that maps users, as NFS does root, would give no folder that is ours. */
    if (is_made)
        unlinkat(parent, name, AT_REMOVEDIR);
    return is_made ? -1 : 0;
}

/* Another user may have taken USER, and USER.1 and so on, but not all of them. */
bool mt_log_folder_open(const char *log_directory, mt_log_folder *folder)
{
    int parent = open(log_directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct stat centre, own;
    if (parent < 0)
        return false;
    char user[NAME_MAX], name[2 * NAME_MAX];
    name_user(user);
    int found = fstat(parent, &centre) == 0 ? 0 : -1;
    folder->file_mode = !found && centre.st_mode & S_ISGID ? 0640 : 0600;
    for (unsigned number = 0; !found; number++) {
        snprintf(name, sizeof name, number ? "%s.%u" : "%s", user, number);
        found = try_name(parent, name, folder);
    }
    close(parent);
    if (found > 0 && (fstat(folder->descriptor, &own) != 0 || own.st_gid != centre.st_gid ||
                      !(own.st_mode & S_ISGID)))
        folder->file_mode = 0600;
    return found > 0;
}

int mt_log_folder_open_day(const mt_log_folder *folder, time_t moment, bool makes)
{
    char day[32];
    struct tm parts;
    strftime(day, sizeof day, "%F", localtime_r(&moment, &parts));
    if (makes)
        mkdirat(folder->descriptor, day, folder_mode(folder));
    return openat(folder->descriptor, day, OPEN_FLAGS);
}
