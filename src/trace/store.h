/* What the sources of src/trace share about HDF5. Everything here that takes a hid_t or an mt_file
 * needs the lock. */
#ifndef MT_TRACE_STORE_H
#define MT_TRACE_STORE_H

#include <hdf5.h>
#include <sys/queue.h>

#include "base/pool.h"
#include "trace/schema.h"

typedef struct {
    const char *name;
    int64_t count;
} mt_known_count;

/* The head of a long table's reader or writer, which ends with its file at the latest. */
typedef struct mt_stream {
    LIST_ENTRY(mt_stream) link;
    mt_status (*finish)(struct mt_stream *stream); /* of a writer; takes the lock itself */
    void (*close)(struct mt_stream *stream);
} mt_stream;

struct mt_file {
    hid_t id;
    const char *path;
    const char *temporary; /* NULL when reading */
    int descriptor;        /* of the temporary file, holding it; else -1 */
    const char *tables;    /* the names of those written, a line each; NULL until needed */
    int64_t bytes;         /* on disk, when reading */
    bool failed;           /* a write has failed */
    MT_ARRAY(mt_known_count) counts;
    LIST_HEAD(, mt_stream) streams;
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
#define MT_SCOPED_HID __attribute__((cleanup(mt_store_release))) hid_t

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

/* Writes the attributes `description` and `columns`, and adds the table to the file's list. */
bool mt_store_describe(mt_file *file, hid_t object, const mt_schema *schema);

/* Stores that list, by which a reader tells a lost table from one that was never written. */
bool mt_store_write_list(mt_file *file);

/* As mt_file_has, mt_file_rows and mt_file_declare. */
bool mt_store_has(mt_file *file, const char *table);
mt_status mt_store_rows(mt_file *file, const char *table, int64_t *count);
mt_status mt_store_declare(mt_file *file, const char *name, int64_t count);

/* Whether it is an optional table that was not written. */
bool mt_store_lacks(mt_file *file, const mt_schema *schema);

/* The values that a column may hold. */
typedef struct {
    int64_t min, max;
} mt_value_range;

mt_status mt_store_allowed_range(mt_file *file, const mt_column *column, mt_value_range *bounds);

/* Lets pass an enum's value that is above those known. */
mt_status mt_store_check(const mt_file *file, const mt_schema *schema, const mt_column *column,
                         mt_value_range bounds, int64_t value);

#endif
