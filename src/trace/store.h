/* What the sources of src/trace share about HDF5. Everything here that takes a hid_t or an mt_file
 * needs the lock. */
#ifndef MT_TRACE_STORE_H
#define MT_TRACE_STORE_H

#include <hdf5.h>
#include <sys/queue.h>

#include "trace/stream.h"

typedef struct {
    const char *name;
    int64_t count;
} mt_known_count;

struct mt_file {
    hid_t id;
    const char *path;
    const char *temporary; /* NULL when reading */
    int32_t version;
    int64_t bytes; /* on disk, when reading */
    bool failed;   /* a write has failed */
    MT_ARRAY(mt_known_count) counts;
    LIST_HEAD(, mt_writer) writers;
    LIST_HEAD(, mt_reader) readers;
    mt_text_pool *texts;
};

/* HDF5 is seldom built for threads, so one lock covers all calls. It lasts until the block ends,
 * and may be nested. */
int mt_store_lock(void);
void mt_store_unlock(const int *token);
#define MT_STORE_LOCKED                                                                            \
    __attribute__((cleanup(mt_store_unlock), unused)) const int mt_store_token = mt_store_lock()

/* A handle that is closed when its block ends. HDF5 refuses a negative handle, so one check at the
 * end of a chain of calls covers them all. */
void mt_store_release(const hid_t *id);
#define MT_HANDLE __attribute__((cleanup(mt_store_release))) hid_t

/* Deflate cannot do better than this, which bounds what a file of a given size can hold. */
enum { MT_MAX_COMPRESSION = 1032 };

#define mt_store_damaged(file, format, ...)                                                        \
    mt_fail(MT_ERR_CORRUPT, "%s is damaged: " format, (file)->path, __VA_ARGS__)

/* Marks the file as failed, with errno as the cause. */
#define mt_store_unwritable(file) (mt_store_blame_write(file), MT_ERR_SYSTEM)
void mt_store_blame_write(mt_file *file);

hid_t mt_store_number_type(mt_type type); /* not to be closed */
hid_t mt_store_text_type(size_t width);

/* Whether a stored type is the column's, with a text no wider than the limit. */
bool mt_store_type_fits(hid_t type, const mt_column *column);

/* The bytes of a text that are stored: up to the limit, and whole characters. */
size_t mt_store_text_length(const char *text);

/* Creation properties for a group or dataset, and for a link that may need groups above it. */
hid_t mt_store_object_properties(hid_t class);
hid_t mt_store_link_properties(void);

/* The length of a dataset of one dimension, or -1. */
int64_t mt_store_length(hid_t dataset);

bool mt_store_write_text(hid_t object, const char *name, const char *text);

/* Writes the attributes `description` and `columns`. */
bool mt_store_describe(hid_t object, const mt_schema *schema);

/* The values that a column may hold. */
typedef struct {
    int64_t min, max;
} mt_bounds;

mt_status mt_store_bounds(mt_file *file, const mt_column *column, mt_bounds *bounds);
mt_status mt_store_check(const mt_file *file, const mt_schema *schema, const mt_column *column,
                         mt_bounds bounds, int64_t value);

/* Writes the last chunk of each stream. Takes the lock itself. */
mt_status mt_writers_finish(mt_file *file);
void mt_writer_free(mt_writer *writer);

#endif
