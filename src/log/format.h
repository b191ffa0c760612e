/* A centre's log of one job: a header, then segments, in the byte order of the machine.
 *
 * While the job runs, each node's helper keeps two snapshots of its ranks' spools in the file, and
 * overwrites them in turn. When the last rank has ended, the file is replaced by a finished one: a
 * summary, then job.h5, then the last snapshots if a rank did not reach MPI_Finalize. A reader
 * finds segments by their magic number, and passes over torn ones and those of a type that it does
 * not know. */
#ifndef MT_LOG_FORMAT_H
#define MT_LOG_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

#define MT_LOG_MAGIC "mpitally log\n"
#define MT_LOG_SUFFIX ".mpitally"
#define MT_LOG_SEGMENT_MAGIC UINT64_C(0x9f746e656d676573)

enum { MT_LOG_VERSION = 1, MT_LOG_NAME_SIZE = 64 };

/* Bytes of the file that are locked: to write, and shared by the helpers while they live. */
enum { MT_LOG_LOCK_TO_WRITE, MT_LOG_LOCK_OF_HELPERS };

typedef struct {
    char magic[16];
    uint32_t version;
    int32_t world_size;
    int32_t ended_ranks; /* that the helpers have seen to their end */
    int32_t is_finished;
    int64_t made_epoch_ns;
    char job_id[MT_LOG_NAME_SIZE], step[16]; /* the batch system's, else the launcher's */
    uint64_t checksum;                       /* of the above */
} mt_log_header;

typedef enum {
    MT_LOG_SNAPSHOT = 1, /* a mt_log_snapshot, then each rank's spool as a deflated file */
    MT_LOG_SUMMARY,      /* what `jobs` lists; see analysis/jobs/summary.h */
    MT_LOG_JOB,          /* job.h5 as a deflated file */
} mt_log_segment_type;

typedef struct {
    uint64_t magic;
    uint32_t type;
    uint32_t number; /* of a writer's snapshots, the highest holds */
    uint64_t writer;
    uint64_t bytes, checksum; /* of what follows this head */
    uint64_t head_checksum;   /* of the above */
} mt_log_segment;

typedef struct {
    int64_t epoch_ns;
    int64_t next_ns;  /* how long until the next one; 0 once its ranks have ended */
    char boot_id[40]; /* of the kernel that holds the helper's lock; "" without one */
    int32_t lowest_rank, ranks;
    char program[2 * MT_LOG_NAME_SIZE]; /* the lowest rank's, with its script if it runs one */
} mt_log_snapshot;

/* Comes before a file's deflated bytes. */
typedef struct {
    int64_t rank;
    uint64_t bytes, deflated_bytes;
} mt_log_deflated;

/* Sets the magic text, the version and the checksum. */
void mt_log_header_seal(mt_log_header *header);
/* MT_ERR_CORRUPT or MT_ERR_VERSION, with a text that is to follow the file's name. */
mt_status mt_log_header_read(int file, mt_log_header *header);

/* Sets the magic number and the checksums, for `bytes` of `body`. */
void mt_log_segment_seal(mt_log_segment *head, const void *body);
bool mt_log_segment_is_sound(const mt_log_segment *head);

/* Whether a helper holds its lock, as far as this file system tells. */
bool mt_log_has_helpers(int file);

/* Writes a mt_log_deflated and the bytes. The level is libdeflate's. */
mt_status mt_log_deflate(FILE *out, int64_t rank, const void *data, size_t bytes, int level);

#endif
