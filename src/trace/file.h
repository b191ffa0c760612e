/* An HDF5 file of tables, and its short tables, which are written and read whole. Long tables are
 * in stream.h. Threads may work on different files at once; a file and its streams belong to one
 * thread at a time. Every failure's text names the file and the cause. */
#ifndef MT_TRACE_FILE_H
#define MT_TRACE_FILE_H

#include "base/error.h"
#include "base/pool.h"
#include "trace/schema.h"

enum {
    MT_MAX_TEXT_BYTES = 16384,    /* a longer text is cut when it is written */
    MT_MAX_TABLE_ROWS = 1 << 24,  /* of a short table */
    MT_MAX_TABLE_BYTES = 1 << 30, /* of a short table in memory, texts included */
};

typedef struct {
    const char *name; /* the attribute `format`, as in "mpitally rank trace" */
    int32_t version;  /* written, and the newest that can be read */
} mt_format;

typedef struct mt_file mt_file;

/* Starts a temporary file beside `path`, named PATH.XXXXXXXXXXXXXXXX.tmp. */
mt_status mt_file_create(const char *path, const mt_format *format, mt_file **file);

/* Finishes the file's streams and renames it to its path. Frees it, also on failure. */
mt_status mt_file_commit(mt_file *file);

/* MT_ERR_NOT_FOUND, MT_ERR_PERMISSION, MT_ERR_CORRUPT (damaged or foreign) or MT_ERR_VERSION. */
mt_status mt_file_open(const char *path, const mt_format *format, mt_file **file);

/* Frees a file and its streams. One that was created and not committed is removed. Takes NULL. */
void mt_file_close(mt_file *file);

const char *mt_file_path(const mt_file *file);
int32_t mt_file_version(const mt_file *file);
bool mt_file_has(mt_file *file, const char *table);

/* The length of a short or long table. */
mt_status mt_file_rows(mt_file *file, const char *table, int64_t *count);

/* Makes `.rows_of = name` mean 0 to count - 1 where no table says so, as for "ranks". */
mt_status mt_file_declare(mt_file *file, const char *name, int64_t count);

mt_status mt_table_write(mt_file *file, const mt_schema *schema, const void *rows, size_t count);

/* Sets *rows_pointer (a pointer to any row type) to checked rows, which the caller frees. */
mt_status mt_table_read(mt_file *file, const mt_schema *schema, mt_text_pool **texts,
                        void *rows_pointer, size_t *count, size_t *capacity);

/* The same two for an MT_ARRAY. */
#define mt_table_save(file, schema, array)                                                         \
    mt_table_write(file, schema, (array)->rows, (array)->count)
#define mt_table_load(file, schema, texts, array)                                                  \
    mt_table_read(file, schema, texts, &(array)->rows, &(array)->count, &(array)->capacity)

/* One row, as the attributes of the group schema->name ("/" for the file's own). */
mt_status mt_record_write(mt_file *file, const mt_schema *schema, const void *row);
mt_status mt_record_read(mt_file *file, const mt_schema *schema, mt_text_pool **texts, void *row);

#endif
