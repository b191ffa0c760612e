#include "runtime/run/claim.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/launcher.h"
#include "runtime/run/names.h"

#define CLAIM_FILE "run.id"
#define JOB_FILE "job.h5"

enum {
    NAME_SIZE = MT_NODE_NAME_SIZE + 16,
    CLAIM_SIZE = MT_JOB_ID_SIZE + 32,
    TRIES = 200,
    WAIT_US = 5000
};

static int open_claim(const char *directory, int flags)
{
    char path[strlen(directory) + NAME_SIZE];
    snprintf(path, sizeof path, "%s/" CLAIM_FILE, directory);
    return open(path, flags | O_CLOEXEC, 0666);
}

static bool has_file(const char *directory, const char *name)
{
    char path[strlen(directory) + NAME_SIZE];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    return access(path, F_OK) == 0;
}

/* False, with errno, if there is none to read. The text is empty until its maker has written it. */
static bool read_claim(const char *directory, char text[CLAIM_SIZE])
{
    int file = open_claim(directory, O_RDONLY);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, CLAIM_SIZE - 1);
    text[length > 0 ? length : 0] = '\0';
    close(file);
    return true;
}

static bool await_claim(const char *directory, char text[CLAIM_SIZE])
{
    bool found = read_claim(directory, text);
    for (int try = 0; found && !*text && try < TRIES; try++) {
        usleep(WAIT_US);
        found = read_claim(directory, text);
    }
    return found;
}

static void word_claim(const char *job_id, const mt_world *world, char text[CLAIM_SIZE])
{
    snprintf(text, CLAIM_SIZE, "%s\nranks: %d\n", job_id, world->size);
}

/* A user's own rank-3.log is none. */
static bool is_trace_file(const char *name)
{
    if (!fnmatch("node-*.h5", name, 0) || !fnmatch("node-*.spool", name, 0))
        return true;
    if (strncmp(name, "rank-", strlen("rank-")) != 0)
        return !strcmp(name, JOB_FILE);
    const char *number = name + strlen("rank-"), *suffix = number + strspn(number, "0123456789");
    return suffix - number >= 6 && (!strcmp(suffix, ".h5") || !strcmp(suffix, ".spool"));
}

/* Traces that were copied there without their claim, a file, or another user's private folder. */
static bool is_in_the_way(const char *directory)
{
    DIR *listing = opendir(directory);
    if (!listing)
        return (errno == ENOTDIR && access(directory, F_OK) == 0) ||
               (errno == EACCES && access(directory, F_OK) == 0 && access(directory, W_OK) != 0);
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(listing));)
        found = is_trace_file(entry->d_name);
    closedir(listing);
    /* A claim comes before the ranks' files, so if these are new it is there by now. */
    return found && !has_file(directory, CLAIM_FILE);
}

bool mt_claim_is_foreign(const char *directory, const char *job_id)
{
    char text[CLAIM_SIZE];
    if (!read_claim(directory, text))
        return (errno == EACCES && has_file(directory, CLAIM_FILE)) || is_in_the_way(directory);
    size_t length = strlen(job_id);
    return !length || (*text && (strncmp(text, job_id, length) != 0 || text[length] != '\n'));
}

/* A spool goes only when its trace is there, so this order misses neither. */
static bool has_room_for(const char *directory, const mt_world *world)
{
    char spool[NAME_SIZE], trace[NAME_SIZE], node[MT_NODE_NAME_SIZE];
    mt_names_of_node("h5", node);
    snprintf(spool, sizeof spool, "rank-%06d.spool", world->rank);
    snprintf(trace, sizeof trace, "rank-%06d.h5", world->rank);
    return world->size > 1 && !has_file(directory, spool) && !has_file(directory, trace) &&
           !has_file(directory, node) && !has_file(directory, JOB_FILE);
}

bool mt_claim_join(const char *directory, const char *job_id, const mt_world *world)
{
    char own[CLAIM_SIZE], found[CLAIM_SIZE];
    word_claim(job_id, world, own);
    return await_claim(directory, found) && !strcmp(found, own) && has_room_for(directory, world);
}

static mt_status make_directories(const char *directory)
{
    if (mkdir(directory, 0777) == 0 || errno == EEXIST)
        return MT_OK;
    char path[strlen(directory) + 1];
    strcpy(path, directory);
    for (char *slash = path; errno == ENOENT && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(path, 0777) == 0 || errno == EEXIST)
            errno = ENOENT;
        *slash = '/';
    }
    bool made = errno == ENOENT && (mkdir(path, 0777) == 0 || errno == EEXIST);
    return made ? MT_OK : mt_fail(MT_ERR_SYSTEM, "%m");
}

/* A write past `ulimit -f` would raise SIGXFSZ. MT_ERR_CONFLICT if there is a claim. */
static mt_status write_claim(const char *directory, const char *text)
{
    int file = open_claim(directory, O_WRONLY | O_CREAT | O_EXCL);
    if (file < 0)
        return mt_fail(errno == EEXIST ? MT_ERR_CONFLICT : MT_ERR_SYSTEM, "%m");
    struct rlimit limit;
    errno = EFBIG;
    bool written = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= strlen(text) &&
                   write(file, text, strlen(text)) == (ssize_t)strlen(text);
    mt_status status = written ? MT_OK : mt_fail(MT_ERR_SYSTEM, "%m");
    close(file);
    if (!written) {
        char path[strlen(directory) + NAME_SIZE];
        snprintf(path, sizeof path, "%s/" CLAIM_FILE, directory);
        unlink(path);
    }
    return status;
}

mt_status mt_claim_make(const char *directory, const char *job_id, const mt_world *world,
                        bool *made)
{
    char own[CLAIM_SIZE], found[CLAIM_SIZE];
    word_claim(job_id, world, own);
    *made = false;
    for (int try = 1; !await_claim(directory, found); try++) {
        if ((errno == EACCES && has_file(directory, CLAIM_FILE)) || is_in_the_way(directory))
            return MT_ERR_CONFLICT;
        MT_TRY(make_directories(directory));
        mt_status status = write_claim(directory, own);
        *made = status == MT_OK;
        if (status != MT_ERR_CONFLICT || try == TRIES)
            return status;
    }
    /* A claim that stays empty is on a slow file system, and most likely this job's. */
    bool is_own = !*found || !strcmp(found, own);
    return is_own && has_room_for(directory, world) ? MT_OK : MT_ERR_CONFLICT;
}

bool mt_claim_stands(const char *directory)
{
    return has_file(directory, CLAIM_FILE) || errno != ENOENT;
}
