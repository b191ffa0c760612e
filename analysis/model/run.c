#include "model/run.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/clock.h"
#include "base/rows.h"
#include "log/format.h"
#include "trace/node_file.h"
#include "trace/spool/format.h"
#include "trace/spool/pack.h"

/* How far apart two ranks of one run may seem to have lived, if their clocks are right. */
#define SAME_HOST_SLACK_NS (MT_NS_PER_SECOND / 20)
#define OTHER_HOST_SLACK_NS (MT_NS_PER_SECOND * 15 * 60)

void mt_run_path(const char *directory, int32_t rank, const char *suffix, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%.*s/rank-%06d.%s", PATH_MAX - 32, directory, rank, suffix);
}

void mt_run_job_path(const char *directory, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/job.h5", directory);
}

/* The file that holds a rank's spool or trace. */
static void holder_path(const mt_run *run, const mt_run_file *file, const char *suffix,
                        char path[PATH_MAX])
{
    if (*file->node)
        snprintf(path, PATH_MAX, "%s/node-%s.%s", run->directory, file->node, suffix);
    else
        mt_run_path(run->directory, file->rank, suffix, path);
}

void mt_run_file_path(const mt_run *run, const mt_run_file *file, const char *suffix,
                      char path[PATH_MAX])
{
    char holder[PATH_MAX];
    holder_path(run, file, suffix, *file->node ? holder : path);
    if (*file->node)
        mt_run_path(holder, file->rank, suffix, path);
}

static const char *newest_suffix(const mt_run_file *file)
{
    return file->has_spool ? "spool" : "h5";
}

/* Sets all of the file but its rank. */
static bool parse_node_name(const char *name, mt_run_file *file)
{
    *file = (mt_run_file){.has_spool = !fnmatch("node-?*.spool", name, 0),
                          .has_trace = !fnmatch("node-?*.h5", name, 0)};
    const char *host = name + strlen("node-");
    return (file->has_spool || file->has_trace) &&
           snprintf(file->node, sizeof file->node, "%.*s", (int)(strrchr(name, '.') - host), host) <
               (int)sizeof file->node;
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
    *file = (mt_run_file){(int32_t)rank, !strcmp(suffix, ".spool"), !strcmp(suffix, ".h5"), ""};
    snprintf(canonical, sizeof canonical, "rank-%06ld.%s", rank, file->has_spool ? "spool" : "h5");
    return strcmp(name, canonical) == 0;
}

bool mt_run_is_own_name(const char *name)
{
    mt_run_file file;
    return parse_name(name, &file) || parse_node_name(name, &file) || strcmp(name, "job.h5") == 0 ||
           strcmp(name, "run.id") == 0;
}

bool mt_run_begins_as_trace(const char *path)
{
    char start[sizeof MT_SPOOL_MAGIC] = "";
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool has_start = read(descriptor, start, sizeof start) > 0;
    close(descriptor);
    static const char *const magics[] = {MT_HDF5_SIGNATURE, MT_SPOOL_MAGIC, MT_NODE_SPOOL_MAGIC,
                                         MT_LOG_MAGIC};
    for (size_t i = 0; has_start && i < MT_COUNT(magics); i++)
        if (!memcmp(start, magics[i], strlen(magics[i])))
            return true;
    return false;
}

static int by_rank(const void *a, const void *b)
{
    return MT_ORDER(((const mt_run_file *)a)->rank, ((const mt_run_file *)b)->rank);
}

static int by_text(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static mt_status list_members(const char *path, bool is_spool, mt_member_ranks *ranks)
{
    if (!is_spool)
        return mt_node_file_list(path, ranks);
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return mt_fail(MT_ERR_SYSTEM, "cannot read %s: %m", path);
    mt_status status = mt_member_list(file, ranks);
    close(file);
    return status == MT_OK ? MT_OK : mt_fail(status, "%s %s", path, mt_error_text());
}

/* A killed job's spool stays beside its trace. A mapped one changes without a new time. */
static bool is_packed(const mt_run *run, mt_run_file file, const mt_member_ranks *ranks)
{
    char path[PATH_MAX];
    struct stat spool, trace;
    holder_path(run, &file, "spool", path);
    if (stat(path, &spool) != 0)
        return false;
    holder_path(run, &file, "h5", path);
    if (stat(path, &trace) != 0 ||
        (MT_ORDER(trace.st_mtime, spool.st_mtime)
             ?: MT_ORDER(trace.st_mtim.tv_nsec, spool.st_mtim.tv_nsec)) <= 0)
        return false;
    mt_member_ranks packed = {0};
    bool has_all = mt_node_file_list(path, &packed) == MT_OK && packed.count == ranks->count;
    free(packed.rows);
    for (size_t i = 0; has_all && i < ranks->count; i++) {
        file.rank = ranks->rows[i];
        mt_run_file_path(run, &file, "spool", path);
        has_all = !mt_spool_is_running(path);
    }
    return has_all;
}

static mt_status add_text(mt_run *run, const char **row, const char *text)
{
    return row && (*row = mt_pool_copy(&run->texts, text, SIZE_MAX)) ? MT_OK : mt_fail_memory();
}

static mt_status add_members(mt_run *run, mt_run_file file, mt_member_ranks *ranks)
{
    char path[PATH_MAX];
    holder_path(run, &file, newest_suffix(&file), path);
    if (list_members(path, file.has_spool, ranks) != MT_OK)
        return add_text(run, mt_array_push(&run->troubles), mt_error_text());
    if (file.has_spool && is_packed(run, file, ranks))
        return MT_OK;
    MT_EACH (rank, ranks) {
        mt_run_file *row = mt_array_push(&run->files);
        if (!row)
            return mt_fail_memory();
        *row = file;
        row->rank = *rank;
    }
    return file.has_spool ? add_text(run, mt_array_push(&run->node_spools), path) : MT_OK;
}

static mt_status add_node(mt_run *run, mt_run_file file)
{
    mt_member_ranks ranks = {0};
    mt_status status = add_members(run, file, &ranks);
    free(ranks.rows);
    return status;
}

static mt_status add_entry(mt_run *run, const char *name)
{
    mt_run_file file;
    if (parse_name(name, &file))
        return MT_APPEND(&run->files, file.rank, file.has_spool, file.has_trace, "");
    if (parse_node_name(name, &file))
        return add_node(run, file);
    if (strncmp(name, "spawn-", 6) != 0)
        return MT_OK;
    return add_text(run, mt_array_push(&run->children), name);
}

static int by_rank_and_node(const void *a, const void *b)
{
    return by_rank(a, b) ?: strcmp(((const mt_run_file *)a)->node, ((const mt_run_file *)b)->node);
}

static mt_status join_files_of_a_rank(mt_run *run)
{
    MT_SORT(&run->files, by_rank_and_node);
    mt_run_file *last = NULL;
    size_t kept = 0;
    MT_EACH (file, &run->files) {
        if (!last || last->rank != file->rank) {
            last = last ? last + 1 : file;
            *last = *file;
            kept++;
        } else if (!strcmp(last->node, file->node)) {
            last->has_spool |= file->has_spool;
            last->has_trace |= file->has_trace;
        } else {
            mt_error_set("rank %d is in node-%s and in another file too, which was used",
                         file->rank, file->node);
            MT_TRY(add_text(run, mt_array_push(&run->troubles), mt_error_text()));
        }
    }
    run->files.count = kept;
    return MT_OK;
}

uint64_t mt_run_file_stamp(const mt_run *run, const mt_run_file *file)
{
    char path[PATH_MAX];
    struct stat info = {0};
    holder_path(run, file, newest_suffix(file), path);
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
    if (length > PATH_MAX - 64 - HOST_NAME_MAX)
        return mt_fail(MT_ERR_LIMIT, "the path %.60s... is too long", directory);
    run->directory = mt_pool_copy(&run->texts, directory, length);
    mt_status status = run->directory ? list(run) : mt_fail_memory();
    if (status == MT_OK)
        status = join_files_of_a_rank(run);
    if (status != MT_OK) {
        mt_run_close(run);
        return status;
    }
    MT_SORT(&run->children, by_text);
    MT_EACH (file, &run->files)
        run->stamp ^= mt_run_file_stamp(run, file);
    return MT_OK;
}

mt_status mt_run_require_ranks(const mt_run *run)
{
    if (run->files.count > 0)
        return MT_OK;
    if (run->troubles.count > 0)
        return mt_fail(MT_ERR_CORRUPT, "%s", run->troubles.rows[0]);
    return mt_fail(MT_ERR_NOT_FOUND,
                   "%s holds no trace (no rank-NNNNNN.h5 or .spool); name the directory that "
                   "'mpitally record' wrote, or one log of a centre's",
                   run->directory);
}

void mt_run_access(const mt_run *run, mt_access *access)
{
    *access = (mt_access){0};
    MT_EACH (file, &run->files) {
        char path[PATH_MAX];
        holder_path(run, file, newest_suffix(file), path);
        mt_access_add(access, path);
    }
}

mt_status mt_run_make_scratch(mt_run *run, bool shared)
{
    if (run->scratch.path)
        return MT_OK;
    if (!shared)
        return mt_scratch_make(&run->scratch, &run->texts);
    mt_access access;
    mt_run_access(run, &access);
    return mt_scratch_make_in(&run->scratch, run->directory, &access, &run->texts);
}

void mt_run_trace_path(const mt_run *run, int32_t rank, char path[PATH_MAX])
{
    if (run->scratch.path) {
        mt_run_path(run->scratch.path, rank, "h5", path);
        if (access(path, F_OK) == 0)
            return;
    }
    const mt_run_file own = {.rank = rank};
    const mt_run_file *file =
        run->files.count ? bsearch(&own, run->files.rows, run->files.count, sizeof own, by_rank)
                         : NULL;
    mt_run_file_path(run, file ? file : &own, "h5", path);
}

void mt_run_close(mt_run *run)
{
    mt_scratch_remove(&run->scratch);
    mt_hash_free(&run->identity.hosts);
    free(run->files.rows);
    free(run->children.rows);
    free(run->node_spools.rows);
    free(run->troubles.rows);
    mt_pool_free(&run->texts);
    *run = (mt_run){0};
}

mt_status mt_run_profile(const mt_run *run, const mt_run_file *file, mt_profile *profile)
{
    char path[PATH_MAX];
    if (file->has_spool) {
        mt_run_file_path(run, file, "spool", path);
        mt_status status = mt_spool_profile(path, profile);
        if (status != MT_ERR_NOT_FOUND)
            return status;
    }
    mt_run_file_path(run, file, "h5", path);
    return mt_rank_load(path, profile);
}

static mt_run_host life_of(const mt_rank_info *info)
{
    int64_t first_ns = mt_minus(info->launch_epoch_ns, info->epoch_offset_ns);
    return (mt_run_host){info->host, info->rank, first_ns,
                         MAX(first_ns, MAX(info->end_ns, info->seen_ns)), info->epoch_offset_ns};
}

/* The time between two lives, with `shift_ns` added to the second's clock. */
static int64_t apart_ns(const mt_run_host *a, const mt_run_host *b, int64_t shift_ns)
{
    return mt_minus(MAX(a->first_ns, mt_plus(b->first_ns, shift_ns)),
                    MIN(a->last_ns, mt_plus(b->last_ns, shift_ns)));
}

static int64_t real_time_apart_ns(const mt_run_host *a, const mt_run_host *b)
{
    return apart_ns(a, b, mt_minus(b->epoch_offset_ns, a->epoch_offset_ns));
}

/* In words, or NULL if the rank can be one of the run's. A real-time clock can be set or be wrong,
 * so it counts only where nothing else speaks for the rank. */
static const char *difference(const mt_run_identity *run, const mt_rank_info *info, int32_t *other)
{
    *other = run->rank;
    if (run->world_size != info->world_size)
        return "the number of ranks";
    bool has_ids = *run->job_id && *info->job_id;
    if (has_ids && strcmp(run->job_id, info->job_id) != 0)
        return "the job id";
    mt_run_host own = life_of(info);
    const mt_run_host *same = mt_hash_find(&run->hosts, info->host);
    if (same && info->launch_epoch_ns != 0) {
        *other = same->rank;
        bool met =
            MIN(apart_ns(same, &own, 0), real_time_apart_ns(same, &own)) <= SAME_HOST_SLACK_NS;
        return met ? NULL : "the launch time";
    }
    const mt_run_host *first = mt_hash_find(&run->hosts, run->host);
    bool fits = has_ids || strcmp(run->command, info->command) == 0 || !first ||
                real_time_apart_ns(first, &own) <= OTHER_HOST_SLACK_NS;
    return fits ? NULL : "the launch time";
}

static mt_status add_host(mt_run *run, const mt_rank_info *info)
{
    if (info->launch_epoch_ns == 0 || mt_hash_find(&run->identity.hosts, info->host))
        return MT_OK;
    mt_run_host life = life_of(info);
    life.key = mt_pool_copy(&run->texts, info->host, SIZE_MAX);
    mt_run_host *row = life.key ? mt_hash_at(&run->identity.hosts, life.key) : NULL;
    if (!row)
        return mt_fail_memory();
    *row = life;
    return MT_OK;
}

static mt_status take_identity(mt_run *run, const mt_rank_info *info)
{
    mt_run_identity *identity = &run->identity;
    identity->job_id = mt_pool_copy(&run->texts, info->job_id, SIZE_MAX);
    identity->command = mt_pool_copy(&run->texts, info->command, SIZE_MAX);
    identity->host = mt_pool_copy(&run->texts, info->host, SIZE_MAX);
    if (!identity->job_id || !identity->command || !identity->host)
        return mt_fail_memory();
    identity->rank = info->rank;
    identity->world_size = info->world_size;
    return MT_OK;
}

mt_status mt_run_admit(mt_run *run, const mt_run_file *file, const mt_rank_info *info)
{
    char path[PATH_MAX];
    mt_run_file_path(run, file, newest_suffix(file), path);
    if (info->rank != file->rank || info->rank >= info->world_size)
        return mt_fail(MT_ERR_CONFLICT, "%s holds rank %d of %d: it was renamed or copied", path,
                       info->rank, info->world_size);
    if (run->identity.world_size == 0)
        MT_TRY(take_identity(run, info));
    int32_t other;
    const char *differs = difference(&run->identity, info, &other);
    if (differs)
        return mt_fail(MT_ERR_CONFLICT, "%s is from another run than rank-%06d: %s differs", path,
                       other, differs);
    return add_host(run, info);
}
