/* The logs below a directory, as the file system has them. */
#ifndef MT_JOBS_LOG_FILES_H
#define MT_JOBS_LOG_FILES_H

#include <sys/types.h>

#include "base/array.h"
#include "base/pool.h"

/* Changes whenever the file or its permissions do. */
typedef struct {
    uint64_t inode, bytes;
    int64_t changed_ns;
} mt_file_stamp;

typedef struct {
    const char *path;
    uid_t owner;
    mt_file_stamp stamp;
    /* Once it has been read: its summary, or with another status a text that follows its name. */
    mt_status status;
    const char *result;
    uint32_t result_bytes;
    bool owns_result;
} mt_log_file;

typedef struct {
    MT_ARRAY(mt_log_file) files;
    int64_t closed; /* folders that this user may not read */
    mt_text_pool *texts;
} mt_log_files;

/* Follows no link below the directory. */
mt_status mt_log_files_find(const char *directory, mt_log_files *found);
void mt_log_files_free(mt_log_files *found);

/* A descriptor of the file, or -1 with the file's result set. */
int mt_log_file_open(mt_log_file *file);

/* Sets the file's result to the latest error's text. */
void mt_log_file_fail(mt_log_file *file, mt_status status);

#endif
