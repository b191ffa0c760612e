#include "runtime/run/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "runtime/run/identity.h"
#include "trace/spool/format.h"

#define CLAIM_FILE "run.id"

enum { MOST_RUNS = 100000, CLAIM_TRIES = 200, CLAIM_WAIT_US = 5000 };

static char start_directory[PATH_MAX];
static char base[2 * PATH_MAX], path[2 * PATH_MAX + 64];
static int suffix;
static bool claimed, announces;
static uint64_t job_hash;

/* The program may change directory before MPI_Init. */
__attribute__((constructor)) static void note_start_directory(void)
{
    if (!getcwd(start_directory, sizeof start_directory))
        strcpy(start_directory, ".");
}

static void make_absolute(const char *name, char *absolute, size_t size)
{
    bool relative = *name != '/';
    snprintf(absolute, size, "%s%s%s", relative ? start_directory : "", relative ? "/" : "", name);
}

void mt_directory_resolve(const char *name, char resolved[PATH_MAX])
{
    char absolute[2 * PATH_MAX];
    make_absolute(name, absolute, sizeof absolute);
    if (!realpath(absolute, resolved) && !realpath(name, resolved))
        snprintf(resolved, PATH_MAX, "%s", name);
}

static void set_path(void)
{
    snprintf(path, sizeof path, suffix ? "%s.%d" : "%s", base, suffix);
}

static bool holds_a_run(void)
{
    DIR *directory = opendir(path);
    if (!directory)
        return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(directory));)
        found = !strncmp(entry->d_name, "rank-", 5) || !strcmp(entry->d_name, CLAIM_FILE) ||
                !strcmp(entry->d_name, "job.h5");
    closedir(directory);
    return found;
}

void mt_directory_choose(const char *output)
{
    /* The programs of one MPMD job must agree on the name. */
    const char *programs = getenv("OMPI_NUM_APP_CTX");
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "mpitally-%.200s",
             programs && strcmp(programs, "1") != 0 ? "mpmd" : program_invocation_short_name);
    make_absolute(*output ? output : name, base, sizeof base);
    /* So that "out/" and "out/." go on to "out.1". */
    for (size_t end = strlen(base);
         end > 1 && (base[end - 1] == '/' || !strcmp(base + end - 2, "/."));)
        base[--end] = '\0';
    for (set_path(); suffix < MOST_RUNS && holds_a_run(); set_path())
        suffix++;
}

static mt_status make_directories(void)
{
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return MT_OK;
    for (char *slash = path; errno == ENOENT && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(path, 0777) == 0 || errno == EEXIST)
            errno = ENOENT;
        *slash = '/';
    }
    bool made = errno == ENOENT && (mkdir(path, 0777) == 0 || errno == EEXIST);
    return made ? MT_OK : mt_fail(MT_ERR_SYSTEM, "%m");
}

static mt_status write_claim(int file, const char *file_path, const char *line)
{
    struct rlimit limit;
    errno = EFBIG;
    announces = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= strlen(line) &&
                write(file, line, strlen(line)) == (ssize_t)strlen(line);
    mt_status status = announces ? MT_OK : mt_fail(MT_ERR_SYSTEM, "%m");
    close(file);
    if (status != MT_OK)
        unlink(file_path);
    return status;
}

/* MT_ERR_CONFLICT if the directory is another job's. */
static mt_status claim(const char *line)
{
    char file_path[sizeof path + sizeof CLAIM_FILE + 1], owner[MT_JOB_ID_SIZE + 2];
    snprintf(file_path, sizeof file_path, "%s/" CLAIM_FILE, path);
    MT_TRY(make_directories());
    for (int try = 0; try < CLAIM_TRIES; try++) {
        int file = open(file_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0)
            return write_claim(file, file_path, line);
        if (errno != EEXIST)
            return mt_fail(MT_ERR_SYSTEM, "%m");
        file = open(file_path, O_RDONLY | O_CLOEXEC);
        ssize_t length = file < 0 ? 0 : read(file, owner, sizeof owner);
        if (file >= 0)
            close(file);
        if (length > 0)
            return (size_t)length == strlen(line) && !memcmp(owner, line, (size_t)length)
                       ? MT_OK
                       : MT_ERR_CONFLICT;
        usleep(CLAIM_WAIT_US); /* its maker has yet to write it */
    }
    return MT_OK; /* a slow file system: trust the choice made before */
}

mt_status mt_directory_claim(const mt_world *world, const char *job_id)
{
    char line[MT_JOB_ID_SIZE + 1];
    snprintf(line, sizeof line, "%s\n", job_id);
    job_hash = mt_spool_checksum(line, strlen(line));
    if (world->spawned) {
        size_t length = strlen(base);
        snprintf(base + length, sizeof base - length, "/spawn-%08" PRIx32, (uint32_t)job_hash);
        suffix = 0;
    }
    mt_status status;
    for (set_path(); (status = claim(line)) == MT_ERR_CONFLICT && suffix < MOST_RUNS; set_path())
        suffix++;
    claimed = status == MT_OK;
    return status == MT_ERR_CONFLICT ? mt_fail(status, "%d runs have that name already", MOST_RUNS)
                                     : status;
}

const char *mt_directory_path(void)
{
    return path;
}

const char *mt_directory_short_path(void)
{
    size_t length = strlen(start_directory);
    bool inside =
        !strncmp(path, start_directory, length) && path[length] == '/' && path[length + 1] != '-';
    return inside ? path + length + 1 : path;
}

bool mt_directory_is_ours_to_announce(void)
{
    return announces;
}

bool mt_directory_is_still_claimed(void)
{
    char file_path[sizeof path + sizeof CLAIM_FILE + 1];
    snprintf(file_path, sizeof file_path, "%s/" CLAIM_FILE, path);
    return access(file_path, F_OK) == 0 || errno != ENOENT;
}

/* An abstract socket's name can be taken once on a node, and goes with the process. */
static bool is_first_on_node(uint64_t hash)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "mpitally-%" PRIx64 "-%" PRIx64,
             job_hash, hash);
    int holder = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (holder < 0 || bind(holder, (struct sockaddr *)&address, sizeof address) == 0)
        return true;
    bool taken = errno == EADDRINUSE;
    close(holder);
    return !taken;
}

bool mt_directory_is_first_with(uint64_t hash)
{
    char mark[sizeof path + 32];
    snprintf(mark, sizeof mark, "%s/.said-%016" PRIx64, path, hash);
    if (claimed && mknod(mark, S_IFREG | 0666, 0) == 0)
        return true;
    return claimed && errno == EEXIST ? false : is_first_on_node(hash);
}
