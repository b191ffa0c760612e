#include "model/run.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/clock.h"
#include "model/rows.h"
#include "trace/spool/pack.h"

/* How far apart two ranks of one run may seem to have lived. Hosts' clocks can disagree. */
#define SAME_HOST_SLACK_NS (MT_NS_PER_SECOND / 20)
#define OTHER_HOST_SLACK_NS (MT_NS_PER_SECOND * 15 * 60)

void mt_run_path(const char *directory, int32_t rank, const char *suffix, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/rank-%06d.%s", directory, rank, suffix);
}

void mt_run_job_path(const char *directory, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/job.h5", directory);
}

/* Only the exact spelling counts, so temporary files and copies are not taken for ranks. */
static bool parse_name(const char *name, mt_run_file *file)
{
    if (strncmp(name, "rank-", 5) != 0)
        return false;
    char *suffix, canonical[32];
    long rank = strtol(name + 5, &suffix, 10);
    if (rank < 0 || rank >= MT_MAX_RANKS)
        return false;
    *file = (mt_run_file){(int32_t)rank, !strcmp(suffix, ".spool"), !strcmp(suffix, ".h5")};
    snprintf(canonical, sizeof canonical, "rank-%06ld.%s", rank, file->has_spool ? "spool" : "h5");
    return strcmp(name, canonical) == 0;
}

static int by_rank(const void *a, const void *b)
{
    return MT_ORDER(((const mt_run_file *)a)->rank, ((const mt_run_file *)b)->rank);
}

static int by_text(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static mt_status add_entry(mt_run *run, const char *name)
{
    mt_run_file file;
    if (parse_name(name, &file))
        return MT_APPEND(&run->files, file.rank, file.has_spool, file.has_trace);
    if (strncmp(name, "spawn-", 6) != 0)
        return MT_OK;
    const char **child = mt_array_push(&run->children);
    return child && (*child = mt_pool_copy(&run->texts, name, NAME_MAX)) ? MT_OK : mt_fail_memory();
}

static void join_files_of_a_rank(mt_run *run)
{
    MT_SORT(&run->files, by_rank);
    size_t kept = 0;
    MT_EACH (file, &run->files) {
        if (kept > 0 && run->files.rows[kept - 1].rank == file->rank)
            run->files.rows[kept - 1] = (mt_run_file){file->rank, true, true};
        else
            run->files.rows[kept++] = *file;
    }
    run->files.count = kept;
}

uint64_t mt_run_file_stamp(const mt_run *run, const mt_run_file *file)
{
    char path[PATH_MAX];
    struct stat info = {0};
    mt_run_path(run->directory, file->rank, file->has_spool ? "spool" : "h5", path);
    (void)stat(path, &info);
    int64_t facts[] = {file->rank,          file->has_spool,     info.st_size,
                       info.st_mode & 0777, info.st_mtim.tv_sec, info.st_mtim.tv_nsec};
    return XXH64(facts, sizeof facts, 0);
}

static mt_status list(mt_run *run)
{
    DIR *directory = opendir(run->directory);
    if (!directory)
        return mt_fail(errno == ENOENT ? MT_ERR_NOT_FOUND : MT_ERR_SYSTEM, "cannot read %s: %m",
                       run->directory);
    mt_status status = MT_OK;
    const struct dirent *entry;
    while (status == MT_OK && (errno = 0, entry = readdir(directory)))
        status = add_entry(run, entry->d_name);
    if (status == MT_OK && errno)
        status = mt_fail(MT_ERR_SYSTEM, "cannot read %s: %m", run->directory);
    closedir(directory);
    return status;
}

mt_status mt_run_open(const char *directory, mt_run *run)
{
    *run = (mt_run){0};
    size_t length = strlen(directory);
    while (length > 1 && directory[length - 1] == '/')
        length--;
    if (length > PATH_MAX - 64)
        return mt_fail(MT_ERR_LIMIT, "the path %.60s... is too long", directory);
    run->directory = mt_pool_copy(&run->texts, directory, length);
    mt_status status = run->directory ? list(run) : mt_fail_memory();
    if (status != MT_OK) {
        mt_run_close(run);
        return status;
    }
    join_files_of_a_rank(run);
    MT_SORT(&run->children, by_text);
    MT_EACH (file, &run->files)
        run->stamp ^= mt_run_file_stamp(run, file);
    return MT_OK;
}

mt_status mt_run_require_ranks(const mt_run *run)
{
    if (run->files.count > 0)
        return MT_OK;
    return mt_fail(MT_ERR_NOT_FOUND,
                   "%s holds no trace (no rank-NNNNNN.h5 or .spool); name the directory that "
                   "'mpitally record' wrote",
                   run->directory);
}

mt_status mt_run_make_scratch(mt_run *run, bool shared)
{
    if (run->scratch)
        return MT_OK;
    const char *parent = shared ? run->directory : getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char *path = mt_pool_print(&run->texts, "%s/.mpitally-XXXXXX", parent);
    if (!path)
        return mt_fail_memory();
    if (!mkdtemp(path))
        return mt_fail(MT_ERR_SYSTEM, "cannot make a directory in %s: %m", parent);
    run->scratch = path;
    return MT_OK;
}

void mt_run_trace_path(const mt_run *run, int32_t rank, char path[PATH_MAX])
{
    if (run->scratch) {
        mt_run_path(run->scratch, rank, "h5", path);
        if (access(path, F_OK) == 0)
            return;
    }
    mt_run_path(run->directory, rank, "h5", path);
}

void mt_run_close(mt_run *run)
{
    if (run->scratch) {
        char path[PATH_MAX];
        mt_run_job_path(run->scratch, path);
        unlink(path);
        MT_EACH (file, &run->files) {
            mt_run_path(run->scratch, file->rank, "h5", path);
            unlink(path);
        }
        rmdir(run->scratch);
    }
    free(run->files.rows);
    free(run->children.rows);
    mt_pool_free(&run->texts);
    *run = (mt_run){0};
}

mt_status mt_run_profile(const mt_run *run, const mt_run_file *file, mt_profile *profile)
{
    char path[PATH_MAX];
    if (file->has_spool) {
        mt_run_path(run->directory, file->rank, "spool", path);
        mt_status status = mt_spool_profile(path, profile);
        if (status != MT_ERR_NOT_FOUND)
            return status;
    }
    mt_run_path(run->directory, file->rank, "h5", path);
    return mt_rank_load(path, profile);
}

/* In words, or NULL if the two can be ranks of one run. */
static const char *difference(const mt_run_identity *a, const mt_run_identity *b)
{
    if (a->world_size != b->world_size)
        return "the number of ranks";
    if (*a->job_id && *b->job_id && strcmp(a->job_id, b->job_id) != 0)
        return "the job id";
    if (a->first_epoch_ns <= 0 || b->first_epoch_ns <= 0)
        return NULL;
    int64_t apart_ns = mt_minus(MAX(a->first_epoch_ns, b->first_epoch_ns),
                                MIN(a->last_epoch_ns, b->last_epoch_ns));
    int64_t slack_ns = strcmp(a->host, b->host) == 0 ? SAME_HOST_SLACK_NS : OTHER_HOST_SLACK_NS;
    return apart_ns > slack_ns ? "the launch time" : NULL;
}

mt_status mt_run_admit(mt_run *run, const mt_run_file *file, const mt_rank_info *info)
{
    char path[PATH_MAX];
    mt_run_path(run->directory, file->rank, file->has_spool ? "spool" : "h5", path);
    if (info->rank != file->rank || info->rank >= info->world_size)
        return mt_fail(MT_ERR_CONFLICT, "%s holds rank %d of %d: it was renamed or copied", path,
                       info->rank, info->world_size);

    int64_t end_epoch_ns = mt_plus(MAX(info->end_ns, info->seen_ns), info->epoch_offset_ns);
    mt_run_identity own = {.rank = info->rank,
                           .world_size = info->world_size,
                           .job_id = info->job_id,
                           .host = info->host,
                           .first_epoch_ns = info->launch_epoch_ns,
                           .last_epoch_ns = MAX(info->launch_epoch_ns, end_epoch_ns)};
    if (run->identity.world_size == 0) {
        own.job_id = mt_pool_copy(&run->texts, own.job_id, SIZE_MAX);
        own.host = mt_pool_copy(&run->texts, own.host, SIZE_MAX);
        if (!own.job_id || !own.host)
            return mt_fail_memory();
        run->identity = own;
    }
    const char *differs = difference(&run->identity, &own);
    if (differs)
        return mt_fail(MT_ERR_CONFLICT, "%s is from another run than rank-%06d: %s differs", path,
                       run->identity.rank, differs);
    return MT_OK;
}
