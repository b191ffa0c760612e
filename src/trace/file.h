/* An HDF5 file of records, short tables and long tables (stream.h). Threads may work on different
 * files at once; a file and its streams belong to one thread at a time. Every failure's text names
 * the file and the cause.
 *
 * A reader passes over what its schemas do not name, so a format grows by optional tables and
 * columns. Its version rises only if an older reader would misread it. */
#ifndef MT_TRACE_FILE_H
#define MT_TRACE_FILE_H

#include "trace/access.h"
#include "trace/record.h"
#include "trace/table.h"

typedef struct {
    const char *name; /* the attribute `format`, as in "mpitally rank trace" */
    int32_t version;  /* written, and the newest that can be read */
} mt_format;

/* Starts a temporary file beside `path` (see temporary.h). `access` is that of what the file is
 * made from, or NULL if it is made from no file. */
mt_status mt_file_create(const char *path, const mt_format *format, const mt_access *access,
                         mt_file **file);

/* Finishes the file's streams and renames it to its path. Frees it, also on failure. */
mt_status mt_file_commit(mt_file *file);

/* MT_ERR_NOT_FOUND, MT_ERR_PERMISSION, MT_ERR_CORRUPT (damaged or foreign) or MT_ERR_VERSION. */
mt_status mt_file_open(const char *path, const mt_format *format, mt_file **file);

/* Frees a file and its streams. One that was created and not committed is removed. Takes NULL. */
void mt_file_close(mt_file *file);

const char *mt_file_path(const mt_file *file);

/* Whether the table was written. If it is lost since, reading it fails. */
bool mt_file_has(mt_file *file, const char *table);

/* The length of a short or long table. */
mt_status mt_file_rows(mt_file *file, const char *table, int64_t *count);

/* Makes `.rows_of = name` mean 0 to count - 1 where no table says so, as for "ranks". */
mt_status mt_file_declare(mt_file *file, const char *name, int64_t count);

/* What every HDF5 file that has no user block begins with. */
#define MT_HDF5_SIGNATURE "\211HDF\r\n\032\n"

#endif
