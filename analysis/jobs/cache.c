#include "jobs/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash_map.h"
#include "base/rows.h"
#include "model/merge.h"
#include "trace/spool/format.h"
#include "trace/temporary.h"

/* The file is the checksum of the analysis's name, then entries. The result follows each. */
typedef struct {
    uint64_t checksum; /* of the rest, with the result */
    struct {
        uint64_t path_hash;
        mt_file_stamp stamp;
    } key;
    int32_t status;
    uint32_t bytes;
} entry;

typedef struct {
    __typeof__(((entry *)0)->key) key;
    const char *place;
} known_file;
typedef MT_HASH_MAP(known_file) known_files;

static uint64_t text_checksum(const char *text)
{
    return mt_spool_checksum(text, strlen(text));
}

static entry entry_for(const mt_log_file *file)
{
    return (entry){
        0, {text_checksum(basename(file->path)), file->stamp}, file->status, file->result_bytes};
}

static uint64_t checksum_of(const entry *row, const char *result)
{
    return mt_spool_checksum(&row->key, sizeof *row - sizeof row->checksum) ^
           mt_spool_checksum(result, row->bytes);
}

/* Under sudo, HOME may be another user's. */
static bool enter_own_folder(char path[PATH_MAX], const char *name)
{
    struct stat about;
    size_t length = strlen(path);
    return stat(path, &about) == 0 && about.st_uid == geteuid() &&
           snprintf(path + length, PATH_MAX - length, "/%s", name) < (int)(PATH_MAX - length);
}

static bool choose_path(const char *directory, char path[PATH_MAX])
{
    const char *named = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool is_named = named && *named == '/';
    char real[PATH_MAX], name[32];
    snprintf(path, PATH_MAX, "%s", is_named ? named : home ? home : "");
    if (!realpath(directory, real) || (!is_named && !enter_own_folder(path, ".cache")))
        return false;
    mkdir(path, S_IRWXU);
    if (!enter_own_folder(path, "mpitally"))
        return false;
    mkdir(path, S_IRWXU);
    snprintf(name, sizeof name, "jobs-%016" PRIx64, text_checksum(real));
    return enter_own_folder(path, name);
}

static char *read_whole(const char *path, size_t *bytes)
{
    struct stat about;
    FILE *in = fopen(path, "re");
    char *data = in && fstat(fileno(in), &about) == 0 ? malloc((size_t)about.st_size + 1) : NULL;
    *bytes = data ? fread(data, 1, (size_t)about.st_size, in) : 0;
    if (in)
        fclose(in);
    return data;
}

static void index_entries(const char *at, const char *end, known_files *known)
{
    for (entry row; (size_t)(end - at) >= sizeof row; at += sizeof row + row.bytes) {
        memcpy(&row, at, sizeof row);
        if (row.bytes > (size_t)(end - at) - sizeof row ||
            row.checksum != checksum_of(&row, at + sizeof row))
            return;
        known_file *file = mt_hash_at(known, row.key);
        if (file)
            file->place = at;
    }
}

void mt_jobs_cache_load(mt_jobs_cache *cache, const char *directory, mt_log_files *found)
{
    *cache = (mt_jobs_cache){0};
    if (!choose_path(directory, cache->path)) {
        *cache->path = '\0';
        return;
    }
    size_t bytes;
    uint64_t analysis = text_checksum(mt_analysis_name);
    known_files known = {0};
    cache->data = read_whole(cache->path, &bytes);
    if (cache->data && bytes >= sizeof analysis && !memcmp(cache->data, &analysis, sizeof analysis))
        index_entries(cache->data + sizeof analysis, cache->data + bytes, &known);
    MT_EACH (file, &found->files) {
        entry row = entry_for(file);
        const known_file *earlier = file->result ? NULL : mt_hash_find(&known, row.key);
        if (!earlier)
            continue;
        memcpy(&row, earlier->place, sizeof row);
        file->status = row.status;
        file->result = earlier->place + sizeof row;
        file->result_bytes = row.bytes;
        cache->used++;
    }
    cache->entries = known.count;
    mt_hash_free(&known);
}

static bool is_lasting(const mt_log_file *file)
{
    return file->result && (file->status == MT_OK || file->status == MT_ERR_CORRUPT);
}

static bool write_entries(FILE *out, const mt_log_files *found)
{
    fwrite(&(uint64_t){text_checksum(mt_analysis_name)}, sizeof(uint64_t), 1, out);
    MT_EACH (file, &found->files) {
        if (!is_lasting(file))
            continue;
        entry row = entry_for(file);
        row.checksum = checksum_of(&row, file->result);
        fwrite(&row, sizeof row, 1, out);
        fwrite(file->result, 1, row.bytes, out);
    }
    bool is_written = !ferror(out);
    return fclose(out) == 0 && is_written;
}

void mt_jobs_cache_save(const mt_jobs_cache *cache, const mt_log_files *found)
{
    size_t lasting = 0;
    MT_EACH (file, &found->files)
        lasting += is_lasting(file);
    if (!*cache->path || (lasting == cache->used && cache->used == cache->entries))
        return;
    mt_text_pool *texts = NULL;
    const char *temporary = mt_temporary_name(cache->path, &texts);
    int file = temporary ? open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    FILE *out = file >= 0 ? fdopen(file, "w") : NULL;
    if (out && (!write_entries(out, found) || rename(temporary, cache->path) != 0))
        unlink(temporary);
    mt_pool_free(&texts);
}
