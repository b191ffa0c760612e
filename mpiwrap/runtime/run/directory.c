#include "runtime/run/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/launcher.h"
#include "base/role.h"
#include "loader/process.h"
#include "runtime/run/claim.h"
#include "runtime/run/local_disks.h"
#include "runtime/run/log_job.h"
#include "runtime/run/names.h"
#include "trace/spool/format.h"

enum { MOST_RUNS = 100000, FILE_NAME_SIZE = 32, LOCK_TRIES = 50, LOCK_POLLS = 50, POLL_US = 2000 };

static mt_launcher launcher;
static mt_names names;
static int first_number; /* the names before it are other jobs' */
static char path[MT_NAME_SIZE];
static bool names_may_differ, on_local_disks, is_open, announces, is_log;

static uint64_t job_hash(void)
{
    return mt_spool_checksum(launcher.job_id, strlen(launcher.job_id));
}

static bool is_foreign(int number)
{
    mt_names_get(&names, number, path);
    return mt_claim_is_foreign(path, launcher.job_id);
}

static void tell_other_nodes(void)
{
    mt_taken_names taken = {first_number, 0};
    for (int i = 1; i < MT_LATER_NAMES; i++)
        taken.later |= (uint64_t)is_foreign(first_number + i) << i;
    mt_local_disks_tell(job_hash(), taken);
}

/* Of the launchers, only Open MPI's says that a job has several programs. */
static void start_default_names(void)
{
    const char *programs = getenv("OMPI_NUM_APP_CTX");
    bool is_mpmd = launcher.kind == MT_LAUNCHER_OPEN_MPI && programs && strcmp(programs, "1") != 0;
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, MT_DEFAULT_PREFIX "%.200s",
             is_mpmd ? "mpmd" : program_invocation_short_name);
    mt_names_start(&names, mt_process_start_directory(), name);
    names_may_differ = *launcher.job_id && !is_mpmd;
}

void mt_directory_prepare(const char *output)
{
    mt_launcher_find(&launcher);
    is_log = mt_role_is_log();
    if (is_log)
        return;
    if (*output)
        mt_names_start(&names, mt_process_start_directory(), output);
    else
        start_default_names();
    while (first_number < MOST_RUNS && is_foreign(first_number))
        first_number++;
    on_local_disks = *launcher.job_id && !launcher.is_one_node && mt_local_disks_hold(names.first);
    if (on_local_disks)
        tell_other_nodes();
    mt_names_get(&names, first_number, path);
}

/* A name that another node cannot have is not made, but a rank that did not wait may be in it. */
static mt_status take_first_name(const mt_world *world)
{
    int first_free = on_local_disks && world->size > 1 ? mt_local_disks_first_free(job_hash()) : 0;
    for (int number = first_number; number < MOST_RUNS; number++) {
        mt_names_get(&names, number, path);
        if (number < first_free && mt_claim_join(path, launcher.job_id, world))
            return MT_OK;
        mt_status status = number < first_free
                               ? MT_ERR_CONFLICT
                               : mt_claim_make(path, launcher.job_id, world, &announces);
        if (status != MT_ERR_CONFLICT)
            return status;
    }
    return mt_fail(MT_ERR_LIMIT, "%d runs have that name already", MOST_RUNS);
}

static bool join_own_name(const mt_world *world)
{
    mt_names_get(&names, first_number, path);
    return mt_claim_join(path, launcher.job_id, world);
}

static bool join_any_default_name(const mt_world *world)
{
    if (join_own_name(world))
        return true;
    const char *start = mt_process_start_directory();
    DIR *listing = opendir(start);
    if (!listing)
        return false;
    bool joined = false;
    for (const struct dirent *entry; !joined && (entry = readdir(listing));) {
        if (strncmp(entry->d_name, MT_DEFAULT_PREFIX, strlen(MT_DEFAULT_PREFIX)) != 0)
            continue;
        snprintf(path, sizeof path, "%s/%s", strcmp(start, "/") ? start : "", entry->d_name);
        joined = mt_claim_join(path, launcher.job_id, world);
    }
    closedir(listing);
    return joined;
}

/* The ranks may be of several programs. The one that gets the job's lock names the directory after
 * its own, and the others find that by its claim. */
static mt_status take_default_name(const mt_world *world)
{
    if (join_own_name(world))
        return MT_OK;
    char lock[strlen(mt_process_start_directory()) + FILE_NAME_SIZE];
    snprintf(lock, sizeof lock, "%s/.mpitally-%016" PRIx64, mt_process_start_directory(),
             job_hash());
    for (int try = 0; try < LOCK_TRIES && mkdir(lock, 0777) != 0 && errno == EEXIST; try++) {
        for (int poll = 0; poll < LOCK_POLLS && access(lock, F_OK) == 0; poll++)
            usleep(POLL_US);
        if (join_any_default_name(world))
            return MT_OK;
    }
    mt_status status = join_any_default_name(world) ? MT_OK : take_first_name(world);
    rmdir(lock);
    return status;
}

static void start_spawned_names(void)
{
    char name[FILE_NAME_SIZE];
    snprintf(name, sizeof name, "spawn-%08" PRIx32, (uint32_t)job_hash());
    mt_names_get(&names, 0, path);
    mt_names_start(&names, path, name);
    first_number = 0;
    names_may_differ = on_local_disks = false;
}

mt_status mt_directory_open(const mt_world *world)
{
    if (world->size == 1 && !*launcher.job_id)
        snprintf(launcher.job_id, sizeof launcher.job_id, "process-%d", getpid());
    if (is_log)
        return mt_log_job_describe(&launcher, world);
    if (is_open)
        first_number++;
    else if (world->spawned)
        start_spawned_names();
    bool needs_lock = names_may_differ && world->size > 1 && !is_open;
    mt_status status = needs_lock ? take_default_name(world) : take_first_name(world);
    is_open = status == MT_OK;
    return status;
}

const char *const *mt_directory_log_job(void)
{
    return is_log ? mt_log_job : NULL;
}

const char *mt_directory_job_id(void)
{
    return launcher.job_id;
}

const char *mt_directory_path(void)
{
    return path;
}

/* A command would take a leading '-' for an option, and mend a leading '~' or '='. */
const char *mt_directory_short_path(void)
{
    const char *start = mt_process_start_directory(), *rest = path + strlen(start);
    if (strncmp(path, start, strlen(start)) != 0)
        return path;
    return !*rest ? "." : *rest == '/' && !strchr("-~=", rest[1]) ? rest + 1 : path;
}

bool mt_directory_is_ours_to_announce(void)
{
    return announces;
}

bool mt_directory_is_still_claimed(void)
{
    return mt_claim_stands(path);
}

/* A byte of /dev/zero can be locked once on a node. A mapping keeps the lock without a descriptor,
 * and it goes with the process. */
static bool is_first_on_node(uint64_t hash)
{
    struct flock byte = {.l_type = F_WRLCK, .l_start = (off_t)(hash >> 2), .l_len = 1};
    int file = open("/dev/zero", O_RDWR | O_CLOEXEC);
    if (file < 0)
        return true;
    bool is_taken = fcntl(file, F_OFD_SETLK, &byte) != 0 && (errno == EAGAIN || errno == EACCES);
    if (!is_taken)
        (void)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, file, 0);
    close(file);
    return !is_taken;
}

bool mt_directory_is_first_with(uint64_t hash)
{
    if (is_log)
        return false;
    hash ^= job_hash();
    char mark[strlen(path) + FILE_NAME_SIZE];
    snprintf(mark, sizeof mark, "%s/.said-%016" PRIx64, path, hash);
    if (is_open && mknod(mark, S_IFREG | 0666, 0) == 0)
        return true;
    return is_open && errno == EEXIST ? false : is_first_on_node(hash);
}

void mt_directory_resolve(const char *name, char resolved[PATH_MAX])
{
    const char *start = *name == '/' ? "" : mt_process_start_directory();
    char absolute[strlen(start) + strlen(name) + 2];
    snprintf(absolute, sizeof absolute, "%s/%s", start, name);
    if (!realpath(absolute, resolved) && !realpath(name, resolved))
        snprintf(resolved, PATH_MAX, "%s", name);
}
