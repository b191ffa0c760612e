#include "jobs/log_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/rows.h"
#include "log/format.h"

/* Logs lie two folders down; a centre may have filed them deeper. */
enum { DEEPEST = 6 };

static mt_file_stamp stamp_of(const struct stat *about)
{
    return (mt_file_stamp){about->st_ino, (uint64_t)about->st_size,
                           about->st_ctime * MT_NS_PER_SECOND + about->st_ctim.tv_nsec};
}

static bool has_name_of_log(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix && !strcmp(suffix, MT_LOG_SUFFIX);
}

void mt_log_file_fail(mt_log_file *file, mt_status status)
{
    char *text = strdup(mt_error_text());
    file->status = text ? status : MT_ERR_NO_MEMORY;
    file->result = text ? text : "cannot be read: out of memory";
    file->result_bytes = (uint32_t)strlen(file->result) + 1;
    file->owns_result = text;
}

static mt_status add_file(mt_log_files *found, const char *path, const struct stat *about)
{
    MT_TRY(
        MT_APPEND(&found->files, .path = path, .owner = about->st_uid, .stamp = stamp_of(about)));
    if (!S_ISREG(about->st_mode))
        mt_log_file_fail(&found->files.rows[found->files.count - 1],
                         mt_fail(MT_ERR_INVALID, "is not a plain file"));
    return MT_OK;
}

static mt_status walk(mt_log_files *found, int folder, const char *path, int depth);

/* What goes away meanwhile is passed over. */
static mt_status add_entry(mt_log_files *found, int folder, const char *folder_path,
                           const struct dirent *entry, int depth)
{
    bool is_log = has_name_of_log(entry->d_name);
    if (*entry->d_name == '.' ||
        (!is_log && entry->d_type != DT_DIR && entry->d_type != DT_UNKNOWN))
        return MT_OK;
    struct stat about;
    if (fstatat(folder, entry->d_name, &about, AT_SYMLINK_NOFOLLOW) != 0)
        return MT_OK;
    const char *path = mt_pool_print(&found->texts, "%s/%s", folder_path, entry->d_name);
    if (!path)
        return mt_fail_memory();
    if (!S_ISDIR(about.st_mode))
        return is_log ? add_file(found, path, &about) : MT_OK;
    if (depth == DEEPEST)
        return MT_OK;
    int inner = openat(folder, entry->d_name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (inner >= 0)
        return walk(found, inner, path, depth + 1);
    if (errno == EACCES)
        found->closed++;
    else if (errno != ENOENT)
        mt_say("cannot read %s: %m", path);
    return MT_OK;
}

/* Takes over the descriptor. */
static mt_status walk(mt_log_files *found, int folder, const char *path, int depth)
{
    DIR *listing = fdopendir(folder);
    if (!listing) {
        close(folder);
        return mt_fail_memory();
    }
    mt_status status = MT_OK;
    const struct dirent *entry;
    while (status == MT_OK && (errno = 0, entry = readdir(listing)))
        status = add_entry(found, folder, path, entry, depth);
    if (status == MT_OK && errno)
        mt_say("cannot read all of %s: %m", path);
    closedir(listing);
    return status;
}

mt_status mt_log_files_find(const char *directory, mt_log_files *found)
{
    *found = (mt_log_files){0};
    size_t length = strlen(directory);
    while (length > 0 && directory[length - 1] == '/')
        length--;
    const char *path = mt_pool_copy(&found->texts, directory, length);
    if (!path)
        return mt_fail_memory();
    int folder = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0)
        return walk(found, folder, path, 0);
    if (errno == ENOTDIR && has_name_of_log(directory))
        return mt_fail(MT_ERR_INVALID,
                       "%s is one log, which 'mpitally report' reads; name the "
                       "log directory",
                       directory);
    return mt_fail(MT_ERR_SYSTEM, "cannot read %s: %m", directory);
}

void mt_log_files_free(mt_log_files *found)
{
    MT_EACH (file, &found->files)
        if (file->owns_result)
            free((char *)file->result);
    free(found->files.rows);
    mt_pool_free(&found->texts);
    *found = (mt_log_files){0};
}

/* A job that ends replaces its log, so only the owner has to be the same. */
int mt_log_file_open(mt_log_file *file)
{
    struct stat about;
    int descriptor = open(file->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0) {
        mt_log_file_fail(file, mt_fail(errno == EACCES ? MT_ERR_PERMISSION : MT_ERR_SYSTEM,
                                       "cannot be read: %m"));
        return -1;
    }
    if (fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode) && about.st_uid == file->owner) {
        file->stamp = stamp_of(&about);
        return descriptor;
    }
    close(descriptor);
    mt_log_file_fail(file, mt_fail(MT_ERR_CONFLICT, "was exchanged while it was being listed"));
    return -1;
}
