/* Reads a centre's log. Its contents are anybody's, so every size is checked against the file. A
 * failure's text is to follow the file's name, as in "is damaged: ...". */
#ifndef MT_LOG_READER_H
#define MT_LOG_READER_H

#include "base/array.h"
#include "log/format.h"

typedef struct {
    mt_log_segment head;
    uint64_t offset; /* of its body */
} mt_log_part;

typedef struct {
    int file; /* the caller's */
    uint64_t size;
    mt_log_header header;
    mt_log_part summary, job; /* of a finished one */
} mt_log;

mt_status mt_log_open(int file, mt_log *log);

/* The caller frees the body, which has passed its check. */
mt_status mt_log_read(const mt_log *log, const mt_log_part *part, char **body);

/* Of a finished log: writes its job.h5 to that path. */
mt_status mt_log_extract_job(const mt_log *log, const char *path);

typedef struct {
    char program[sizeof((mt_log_snapshot *)0)->program];
    bool is_running;
    int64_t lag_ns; /* how long its ranks may have lived after their last snapshot */
} mt_log_state;

/* Writes the latest spool of each rank into the directory, unless that is NULL. Fails if the log
 * has none. */
mt_status mt_log_extract_spools(const mt_log *log, const char *directory, mt_log_state *state);

/* Writes each node's latest snapshot, as the segment that it is. */
mt_status mt_log_copy_snapshots(const mt_log *log, FILE *out);

#endif
