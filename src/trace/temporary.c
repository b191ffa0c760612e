#include "trace/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/hash_map.h"

enum {
    SUFFIX_LENGTH = sizeof ".XXXXXXXXXXXXXXXX.tmp" - 1,
    /* Many cluster file systems do not show one host's locks to another. */
    OTHER_HOST_SECONDS = 6 * 3600,
};

/* The first half of a name's digits. */
static uint32_t host_mark(void)
{
    struct utsname names;
    return uname(&names) == 0 ? (uint32_t)mt_hash_text(names.nodename) : 0;
}

const char *mt_temporary_name(const char *path, mt_text_pool **texts)
{
    uint32_t unique;
    if (getrandom(&unique, sizeof unique, 0) != sizeof unique)
        unique = (uint32_t)getpid();
    return mt_pool_print(texts, "%s.%08" PRIx32 "%08" PRIx32 ".tmp", path, host_mark(), unique);
}

bool mt_temporary_hold(int descriptor, const char *name)
{
    struct stat about;
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return false;
    return lstat(name, &about) == 0;
}

/* NULL unless the name is a temporary one. */
static const char *digits_of(const char *name, const char *const *prefixes)
{
    while (*prefixes && strncmp(name, *prefixes, strlen(*prefixes)) != 0)
        prefixes++;
    size_t length = strlen(name);
    if (!*prefixes || length <= SUFFIX_LENGTH)
        return NULL;
    const char *digits = name + length - SUFFIX_LENGTH + 1;
    bool fits = digits[-1] == '.' && strspn(digits, "0123456789abcdef") == 16 &&
                strcmp(digits + 16, ".tmp") == 0;
    return fits ? digits : NULL;
}

static bool is_abandoned(int descriptor, const struct stat *about, const char *digits)
{
    char own[9];
    snprintf(own, sizeof own, "%08" PRIx32, host_mark());
    double idle_seconds = difftime(time(NULL), about->st_mtime);
    if (flock(descriptor, LOCK_SH | LOCK_NB) != 0)
        return errno != EWOULDBLOCK && idle_seconds > OTHER_HOST_SECONDS;
    return strncmp(digits, own, 8) == 0 || idle_seconds > OTHER_HOST_SECONDS;
}

static void remove_directory_at(int parent, const char *name)
{
    int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        unlinkat(descriptor, entry->d_name, 0);
    closedir(listing);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void mt_temporary_remove_directory(const char *path)
{
    remove_directory_at(AT_FDCWD, path);
}

static void remove_if_abandoned(int parent, const char *name, const char *digits)
{
    struct stat about;
    int descriptor = openat(parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (fstat(descriptor, &about) == 0 && is_abandoned(descriptor, &about, digits)) {
        if (S_ISDIR(about.st_mode))
            remove_directory_at(parent, name);
        else
            unlinkat(parent, name, 0);
    }
    close(descriptor);
}

void mt_temporary_sweep(const char *directory, const char *const *prefixes)
{
    DIR *listing = opendir(directory);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *digits = digits_of(entry->d_name, prefixes);
        if (digits)
            remove_if_abandoned(dirfd(listing), entry->d_name, digits);
    }
    closedir(listing);
}
