/* A node's part in a job's unfinished log, which all of the job's nodes have open. Any of these may
 * hang with the log directory. */
#ifndef MT_RUNTIME_HELPER_LOG_WRITER_H
#define MT_RUNTIME_HELPER_LOG_WRITER_H

#include <limits.h>

#include "log/format.h"

typedef struct {
    int file;
    char path[64 + NAME_MAX]; /* by which a child of this process finds it */
    bool is_locked;           /* as the helpers' */
    uint64_t id;
    uint32_t snapshots;
    struct {
        uint64_t offset, bytes;
    } rooms[2];
} mt_log_writer;

/* Makes the log, or joins the nodes that have. `job` holds MT_LOG_ARGUMENTS texts. */
bool mt_log_writer_open(mt_log_writer *writer, char *const *job, int64_t start_epoch_ns);

/* Writes a snapshot, and leaves the one before it as it is. */
bool mt_log_writer_put(mt_log_writer *writer, const void *body, size_t bytes);

/* Counts that many more ranks as ended, and says whether all of the job's now are. */
bool mt_log_writer_count_ended(mt_log_writer *writer, int ranks);

#endif
