#include "runtime/run/local_disks.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/array.h"
#include "loader/process.h"

#define FOLDER ".mpitally-names"
#define JOB_FORMAT "%016" PRIx64 "."

enum { NOTICE_SIZE = 64, STALE_SECONDS = 3600, TRIES = 3, PLACES = 2 };

/* linux/magic.h lacks the second, and in older releases the first. */
enum { XFS_MAGIC = 0x58465342, ZFS_MAGIC = 0x2fc12fc1 };

static char *own_notice;
static pid_t teller;

bool mt_local_disks_hold(const char *directory)
{
    static const uint32_t local[] = {
        EXT4_SUPER_MAGIC, XFS_MAGIC,        BTRFS_SUPER_MAGIC, TMPFS_MAGIC,
        RAMFS_MAGIC,      F2FS_SUPER_MAGIC, ZFS_MAGIC,         OVERLAYFS_SUPER_MAGIC};
    char copy[strlen(directory) + 1], *path = strcpy(copy, directory);
    struct statfs disk;
    for (; statfs(path, &disk) != 0; path = dirname(path))
        if (!strchr(path + 1, '/'))
            return true; /* it would be made on the root file system */
    for (size_t i = 0; i < MT_COUNT(local); i++)
        if ((uint32_t)disk.f_type == local[i])
            return true;
    return false;
}

/* Some centres mount the home directory read-only on their compute nodes. */
static const char *place(int number)
{
    const char *home = getenv("HOME");
    return number == 0 && home && *home ? home : mt_process_start_directory();
}

/* Opening the parent makes NFS forget that the folder was not there. */
static DIR *open_folder(const char *parent_path)
{
    int parent = open(parent_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent < 0)
        return NULL;
    int folder = openat(parent, FOLDER, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    close(parent);
    DIR *listing = folder < 0 ? NULL : fdopendir(folder);
    if (folder >= 0 && !listing)
        close(folder);
    return listing;
}

/* Those of killed jobs. Both times are the file server's, so no node's clock matters. */
static void remove_stale(const char *parent)
{
    struct stat own, other;
    DIR *listing = stat(own_notice, &own) == 0 ? open_folder(parent) : NULL;
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (fstatat(dirfd(listing), entry->d_name, &other, AT_SYMLINK_NOFOLLOW) == 0 &&
            other.st_size == 0 && other.st_mtime < own.st_mtime - STALE_SECONDS)
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

/* Another job may remove the empty folder at any moment. */
static bool post(const char *parent, const char *name)
{
    char path[strlen(parent) + sizeof FOLDER + NOTICE_SIZE + 2];
    for (int try = 0; try < TRIES; try++) {
        int length = snprintf(path, sizeof path, "%s/" FOLDER, parent);
        mkdir(path, 0777);
        snprintf(path + length, sizeof path - (size_t)length, "/%s", name);
        if (mknod(path, S_IFREG | 0666, 0) == 0) {
            teller = getpid();
            if ((own_notice = strdup(path)))
                remove_stale(parent);
            return true;
        }
        if (errno != ENOENT)
            break;
    }
    return errno == EEXIST;
}

void mt_local_disks_tell(uint64_t job_hash, mt_taken_names taken)
{
    char name[NOTICE_SIZE];
    snprintf(name, sizeof name, JOB_FORMAT "%d.%" PRIx64, job_hash, taken.first, taken.later);
    for (int i = 0; (taken.first || taken.later) && i < PLACES; i++)
        if (post(place(i), name))
            break;
}

__attribute__((destructor)) static void remove_own_notice(void)
{
    if (own_notice && teller == getpid() && unlink(own_notice) == 0)
        rmdir(dirname(own_notice));
}

static uint64_t later_from(mt_taken_names taken, int first)
{
    return first - taken.first < MT_LATER_NAMES ? taken.later >> (first - taken.first) : 0;
}

static void add_notices(DIR *listing, const char *job, mt_taken_names *all)
{
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strncmp(entry->d_name, job, strlen(job)) != 0)
            continue;
        char *rest;
        mt_taken_names told = {(int)strtol(entry->d_name + strlen(job), &rest, 10), 0};
        told.later = *rest ? strtoull(rest + 1, NULL, 16) : 0;
        int first = told.first > all->first ? told.first : all->first;
        *all = (mt_taken_names){first, later_from(*all, first) | later_from(told, first)};
    }
}

int mt_local_disks_first_free(uint64_t job_hash)
{
    char job[NOTICE_SIZE];
    snprintf(job, sizeof job, JOB_FORMAT, job_hash);
    mt_taken_names all = {0};
    for (int i = 0; i < PLACES; i++) {
        DIR *listing = open_folder(place(i));
        if (listing) {
            add_notices(listing, job, &all);
            closedir(listing);
        }
    }
    for (; all.later & 1; all.later >>= 1)
        all.first++;
    return all.first;
}
