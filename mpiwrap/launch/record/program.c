#include "launch/record/program.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Opens the file that execvp will run. */
static int open_command(const char *command)
{
    const int flags = O_RDONLY | O_NONBLOCK;
    if (strchr(command, '/'))
        return open(command, flags);
    for (const char *rest = getenv("PATH"); rest && *rest; rest += *rest == ':') {
        int length = (int)strcspn(rest, ":");
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s%s%s", length, rest, length ? "/" : "", command);
        if (access(path, X_OK) == 0)
            return open(path, flags);
        rest += length;
    }
    return -1;
}

static bool is_static(int file)
{
    ElfW(Ehdr) header;
    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof(ElfW(Phdr)))
        return false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        off_t offset = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(file, &segment, sizeof segment, offset) != sizeof segment ||
            segment.p_type == PT_INTERP)
            return false;
    }
    return true;
}

static bool changes_identity(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
           (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
            ((status.st_mode & S_ISGID) && status.st_gid != getgid()));
}

const char *mt_program_preload_obstacle(const char *command)
{
    int file = open_command(command);
    if (file < 0)
        return NULL;
    const char *obstacle = is_static(file)          ? "is statically linked"
                           : changes_identity(file) ? "is set-user-ID or set-group-ID"
                                                    : NULL;
    close(file);
    return obstacle;
}
