#include "trace/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/member_path.h"
#include "trace/store.h"
#include "trace/temporary.h"

/* A file of at most this size is fetched with one read, which matters on a cluster. */
enum { SMALL_FILE_BYTES = 256 * 1024 };

/* To get a temporary file while others sweep the directory. */
enum { MAX_TRIES = 5 };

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
    (*file)->descriptor = -1;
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
    /* Chunks are read and written whole, and once. */
    H5Pset_cache(properties, 0, 0, 0, 0);
    /* The metadata cache would grow to 32 MB over a long table's chunk index. */
    H5AC_cache_config_t cache = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    H5Pget_mdc_config(properties, &cache);
    cache.initial_size = cache.min_size = cache.max_size = 256 * 1024;
    H5Pset_mdc_config(properties, &cache);
    return properties;
}

/* Nobody else may open it before it has its rights. */
static mt_status create_temporary(mt_file *file, bool is_private)
{
    file->temporary = mt_temporary_name(file->path, &file->texts);
    if (!file->temporary)
        return mt_fail_memory();
    MT_SCOPED_HID creation = mt_store_object_properties(H5P_FILE_CREATE);
    MT_SCOPED_HID access = access_properties();
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    H5Pset_fapl_sec2(access);
    mode_t mask = umask(077);
    if (!is_private)
        umask(mask);
    file->id = H5Fcreate(file->temporary, H5F_ACC_EXCL, creation, access);
    umask(mask);
    void *descriptor;
    if (file->id < 0 || H5Fget_vfd_handle(file->id, access, &descriptor) < 0 ||
        (file->descriptor = fcntl(*(int *)descriptor, F_DUPFD_CLOEXEC, 0)) < 0)
        return mt_fail(status_of_errno(), "cannot write %s: %m", file->path);
    if (mt_temporary_hold(file->descriptor, file->temporary))
        return MT_OK;
    return mt_fail(MT_ERR_CONFLICT, "cannot write %s: its temporary file was removed", file->path);
}

/* A copy in a scratch directory is for this user alone. */
static bool is_in_private_directory(const char *path)
{
    char copy[PATH_MAX];
    struct stat about;
    snprintf(copy, sizeof copy, "%s", path);
    return stat(dirname(copy), &about) == 0 && about.st_uid == geteuid() && !(about.st_mode & 077);
}

static mt_status create(mt_file *file, const mt_format *format, const mt_access *access)
{
    MT_STORE_LOCKED;
    bool has_source = access && access->is_known;
    MT_TRY(create_temporary(file, has_source));
    if (has_source && !mt_access_apply(access, file->descriptor) &&
        !is_in_private_directory(file->path))
        return mt_fail(MT_ERR_PERMISSION, "cannot write %s: the owner of the run could not read it",
                       file->path);
    file->tables = "";
    return mt_record_write(file, &identity_schema, &(identity){format->name, format->version});
}

mt_status mt_file_create(const char *path, const mt_format *format, const mt_access *access,
                         mt_file **file)
{
    mt_status status = MT_ERR_CONFLICT;
    for (int tries = 0; status == MT_ERR_CONFLICT && tries < MAX_TRIES; tries++) {
        status = new_file(path, file);
        status = keep_if(status == MT_OK ? create(*file, format, access) : status, file);
    }
    return status;
}

static void close_streams(mt_file *file)
{
    while (!LIST_EMPTY(&file->streams)) {
        mt_stream *stream = LIST_FIRST(&file->streams);
        stream->close(stream);
    }
}

static mt_status close_and_rename(mt_file *file)
{
    MT_STORE_LOCKED;
    if (file->failed)
        return mt_fail(MT_ERR_SYSTEM, "cannot write %s: an earlier write failed", file->path);
    if (!mt_store_write_list(file) || H5Fflush(file->id, H5F_SCOPE_LOCAL) < 0)
        return mt_store_unwritable(file);
    close_streams(file);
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
    mt_status status = MT_OK;
    for (mt_stream *stream = LIST_FIRST(&file->streams); stream && status == MT_OK;
         stream = LIST_NEXT(stream, link))
        status = stream->finish(stream);
    if (status == MT_OK)
        status = close_and_rename(file);
    mt_file_close(file);
    return status;
}

/* HDF5 does not say why it cannot open a file, so look first. */
static mt_status inspect(mt_file *file, const char *path, const mt_format *format)
{
    char start[sizeof MT_HDF5_SIGNATURE - 1];
    struct stat about;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return mt_fail(status_of_errno(), "cannot read %s: %m", file->path);
    ssize_t size = fstat(descriptor, &about) == 0 ? pread(descriptor, start, sizeof start, 0) : -1;
    close(descriptor);
    if (size < 0)
        return mt_fail(MT_ERR_SYSTEM, "cannot read %s: %m", file->path);
    if (size == 0)
        return mt_fail(MT_ERR_CORRUPT, "%s is empty", file->path);
    if (memcmp(start, MT_HDF5_SIGNATURE, size) != 0)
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
    return MT_OK;
}

/* HDF5 keeps the file open for as long as the group is. */
static mt_status enter_group(mt_file *file, int32_t rank)
{
    char name[32];
    snprintf(name, sizeof name, MT_MEMBER_GROUP, rank);
    hid_t whole = file->id;
    file->id = H5Gopen2(whole, name, H5P_DEFAULT);
    H5Fclose(whole);
    return file->id >= 0 ? MT_OK : mt_store_damaged(file, "%s", "its group cannot be opened");
}

static mt_status open_existing(mt_file *file, const mt_format *format)
{
    char container[PATH_MAX];
    int32_t rank = access(file->path, F_OK) != 0 ? mt_member_split_path(file->path, container) : -1;
    const char *path = rank >= 0 ? container : file->path;
    MT_TRY(inspect(file, path, format));
    MT_STORE_LOCKED;
    MT_SCOPED_HID properties = access_properties();
    if (file->bytes <= SMALL_FILE_BYTES)
        H5Pset_fapl_core(properties, SMALL_FILE_BYTES, false);
    file->id = H5Fopen(path, H5F_ACC_RDONLY, properties);
    if (file->id >= 0 && rank >= 0)
        MT_TRY(enter_group(file, rank));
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
    close_streams(file);
    if (file->id >= 0 && !file->failed)
        H5Idec_ref(file->id); /* of a file or a group */
    if (file->temporary && (ftruncate(file->descriptor, 0) == 0 || errno != ENOENT))
        unlink(file->temporary);
    if (file->descriptor >= 0)
        close(file->descriptor);
    free(file->counts.rows);
    mt_pool_free(&file->texts);
    free(file);
}

const char *mt_file_path(const mt_file *file)
{
    return file->path;
}

bool mt_file_has(mt_file *file, const char *table)
{
    MT_STORE_LOCKED;
    return mt_store_has(file, table);
}

mt_status mt_file_rows(mt_file *file, const char *table, int64_t *count)
{
    MT_STORE_LOCKED;
    return mt_store_rows(file, table, count);
}

mt_status mt_file_declare(mt_file *file, const char *name, int64_t count)
{
    return mt_store_declare(file, name, count);
}
