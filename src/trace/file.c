#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/store.h"

/* A file of at most this size is fetched with one read, which matters on a cluster. */
enum { SMALL_FILE_BYTES = 256 * 1024 };

typedef struct {
    const char *format;
    int32_t format_version;
} identity;

static const mt_column identity_columns[] = {
    MT_COLUMN(identity, format, "", "", .optional = true),
    MT_COLUMN(identity, format_version, "", "", .optional = true),
};
static const mt_schema identity_schema = MT_SCHEMA("/", identity, identity_columns, NULL);

static mt_status new_file(const char *path, mt_file **file)
{
    *file = calloc(1, sizeof **file);
    if (!*file)
        return mt_fail_memory();
    (*file)->id = H5I_INVALID_HID;
    (*file)->path = mt_pool_copy(&(*file)->texts, path, SIZE_MAX);
    return (*file)->path ? MT_OK : mt_fail_memory();
}

static mt_status keep_if(mt_status status, mt_file **file)
{
    if (status != MT_OK) {
        mt_file_close(*file);
        *file = NULL;
    }
    return status;
}

static mt_status status_of_errno(void)
{
    if (errno == ENOENT)
        return MT_ERR_NOT_FOUND;
    return errno == EACCES || errno == EPERM || errno == EROFS ? MT_ERR_PERMISSION : MT_ERR_SYSTEM;
}

static hid_t access_properties(void)
{
    hid_t properties = H5Pcreate(H5P_FILE_ACCESS);
    /* A file is never changed once it has its name, and many file systems have no locks. */
    H5Pset_file_locking(properties, false, true);
    /* The metadata cache would grow to 32 MB over a long table's chunk index. */
    H5AC_cache_config_t cache = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    H5Pget_mdc_config(properties, &cache);
    cache.initial_size = cache.min_size = cache.max_size = 256 * 1024;
    H5Pset_mdc_config(properties, &cache);
    return properties;
}

static mt_status create(mt_file *file, const mt_format *format)
{
    MT_STORE_LOCKED;
    uint64_t unique;
    if (getrandom(&unique, sizeof unique, 0) != sizeof unique)
        return mt_store_unwritable(file);
    file->temporary = mt_pool_print(&file->texts, "%s.%016" PRIx64 ".tmp", file->path, unique);
    if (!file->temporary)
        return mt_fail_memory();
    MT_HANDLE creation = mt_store_object_properties(H5P_FILE_CREATE);
    MT_HANDLE access = access_properties();
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    file->id = H5Fcreate(file->temporary, H5F_ACC_EXCL, creation, access);
    if (file->id < 0)
        return mt_fail(status_of_errno(), "cannot write %s: %m", file->path);
    file->version = format->version;
    return mt_record_write(file, &identity_schema, &(identity){format->name, format->version});
}

mt_status mt_file_create(const char *path, const mt_format *format, mt_file **file)
{
    mt_status status = new_file(path, file);
    return keep_if(status == MT_OK ? create(*file, format) : status, file);
}

static mt_status close_and_rename(mt_file *file)
{
    MT_STORE_LOCKED;
    if (file->failed)
        return mt_fail(MT_ERR_SYSTEM, "cannot write %s: an earlier write failed", file->path);
    if (H5Fflush(file->id, H5F_SCOPE_LOCAL) < 0)
        return mt_store_unwritable(file);
    while (!LIST_EMPTY(&file->writers))
        mt_writer_free(LIST_FIRST(&file->writers));
    if (H5Fclose(file->id) < 0)
        return mt_store_unwritable(file);
    file->id = H5I_INVALID_HID;
    if (rename(file->temporary, file->path) != 0)
        return mt_fail(status_of_errno(), "cannot write %s: %m", file->path);
    file->temporary = NULL;
    return MT_OK;
}

mt_status mt_file_commit(mt_file *file)
{
    mt_status status = mt_writers_finish(file);
    if (status == MT_OK)
        status = close_and_rename(file);
    mt_file_close(file);
    return status;
}

/* HDF5 does not say why it cannot open a file, so look first. */
static mt_status inspect(mt_file *file, const mt_format *format)
{
    static const char signature[8] = "\211HDF\r\n\032\n";
    char start[sizeof signature];
    struct stat about;
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return mt_fail(status_of_errno(), "cannot read %s: %m", file->path);
    ssize_t size = fstat(descriptor, &about) == 0 ? pread(descriptor, start, sizeof start, 0) : -1;
    close(descriptor);
    if (size < 0)
        return mt_fail(MT_ERR_SYSTEM, "cannot read %s: %m", file->path);
    if (size == 0)
        return mt_fail(MT_ERR_CORRUPT, "%s is empty", file->path);
    if (memcmp(start, signature, size) != 0)
        return mt_fail(MT_ERR_CORRUPT, "%s is not an %s: it is not an HDF5 file", file->path,
                       format->name);
    file->bytes = about.st_size;
    return MT_OK;
}

static herr_t note_truncation(unsigned depth, const H5E_error2_t *error, void *truncated)
{
    (void)depth;
    *(bool *)truncated |= error->min_num == H5E_TRUNCATED;
    return 0;
}

static mt_status check_identity(mt_file *file, const mt_format *format)
{
    identity found;
    mt_status status = mt_record_read(file, &identity_schema, &file->texts, &found);
    if (status == MT_ERR_NO_MEMORY)
        return status;
    if (status != MT_OK || strcmp(found.format, format->name) != 0 || found.format_version < 1)
        return mt_fail(MT_ERR_CORRUPT, "%s is not an %s: it is another kind of HDF5 file",
                       file->path, format->name);
    if (found.format_version > format->version)
        return mt_fail(MT_ERR_VERSION,
                       "%s has format version %d, and this mpitally reads up to %d; use a newer "
                       "release",
                       file->path, found.format_version, format->version);
    file->version = found.format_version;
    return MT_OK;
}

static mt_status open_existing(mt_file *file, const mt_format *format)
{
    MT_TRY(inspect(file, format));
    MT_STORE_LOCKED;
    MT_HANDLE access = access_properties();
    if (file->bytes <= SMALL_FILE_BYTES)
        H5Pset_fapl_core(access, SMALL_FILE_BYTES, false);
    file->id = H5Fopen(file->path, H5F_ACC_RDONLY, access);
    if (file->id >= 0)
        return check_identity(file, format);
    bool truncated = false;
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note_truncation, &truncated);
    return mt_store_damaged(file, "%s", truncated ? "it is cut short" : "HDF5 cannot open it");
}

mt_status mt_file_open(const char *path, const mt_format *format, mt_file **file)
{
    mt_status status = new_file(path, file);
    return keep_if(status == MT_OK ? open_existing(*file, format) : status, file);
}

void mt_file_close(mt_file *file)
{
    if (!file)
        return;
    MT_STORE_LOCKED;
    /* A close that fails leaves HDF5 with a dangling handle. So the handles of a file that cannot
     * be written stay open, and its space is given back by truncating it. */
    if (file->temporary && file->id >= 0 && !file->failed)
        file->failed = H5Fflush(file->id, H5F_SCOPE_LOCAL) < 0;
    while (!LIST_EMPTY(&file->writers))
        mt_writer_free(LIST_FIRST(&file->writers));
    while (!LIST_EMPTY(&file->readers))
        mt_reader_close(LIST_FIRST(&file->readers));
    if (file->id >= 0 && !file->failed)
        H5Fclose(file->id);
    if (file->temporary && (truncate(file->temporary, 0) == 0 || errno != ENOENT))
        unlink(file->temporary);
    free(file->counts.rows);
    mt_pool_free(&file->texts);
    free(file);
}

const char *mt_file_path(const mt_file *file)
{
    return file->path;
}

int32_t mt_file_version(const mt_file *file)
{
    return file->version;
}

bool mt_file_has(mt_file *file, const char *table)
{
    MT_STORE_LOCKED;
    return H5Lexists(file->id, table, H5P_DEFAULT) > 0;
}

static mt_known_count *known_count(const mt_file *file, const char *name)
{
    for (size_t i = 0; i < file->counts.count; i++)
        if (strcmp(file->counts.rows[i].name, name) == 0)
            return &file->counts.rows[i];
    return NULL;
}

mt_status mt_file_declare(mt_file *file, const char *name, int64_t count)
{
    mt_known_count *known = known_count(file, name);
    if (!known) {
        name = mt_pool_copy(&file->texts, name, SIZE_MAX);
        known = name ? mt_array_push(&file->counts) : NULL;
        if (!known)
            return mt_fail_memory();
        known->name = name;
    }
    known->count = count;
    return MT_OK;
}

mt_status mt_file_rows(mt_file *file, const char *table, int64_t *count)
{
    const mt_known_count *known = known_count(file, table);
    if (known) {
        *count = known->count;
        return MT_OK;
    }
    MT_STORE_LOCKED;
    MT_HANDLE object = H5Oopen(file->id, table, H5P_DEFAULT);
    if (H5Iget_type(object) == H5I_GROUP) {
        MT_HANDLE column = H5Oopen_by_idx(object, ".", H5_INDEX_NAME, H5_ITER_INC, 0, H5P_DEFAULT);
        *count = mt_store_length(column);
    } else {
        *count = mt_store_length(object);
    }
    if (*count < 0)
        return mt_store_damaged(file, "cannot read the table %s", table);
    if (*count / MT_MAX_COMPRESSION > file->bytes)
        return mt_store_damaged(file, "%s claims %" PRId64 " rows, more than the file can hold",
                                table, *count);
    return mt_file_declare(file, table, *count);
}
