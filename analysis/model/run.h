/* A run's directory: which ranks have files there, and whether they belong together. */
#ifndef MT_MODEL_RUN_H
#define MT_MODEL_RUN_H

#include <limits.h>
#include <stdbool.h>

#include "base/hash_map.h"
#include "model/scratch.h"
#include "trace/rank_file.h"

typedef struct {
    int32_t rank; /* as the file's name has it */
    bool has_spool, has_trace;
    char node[HOST_NAME_MAX + 1]; /* the HOST of node-HOST, if the rank is in such a file; or "" */
} mt_run_file;

/* When the first rank of a host lived. */
typedef struct {
    const char *key; /* the host */
    int32_t rank;
    int64_t first_ns, last_ns, epoch_offset_ns; /* on the node's clock */
} mt_run_host;

/* What tells one run from another. world_size is 0 until a rank is admitted. */
typedef struct {
    int32_t rank, world_size; /* the first one's */
    const char *job_id, *command, *host;
    MT_HASH_MAP(mt_run_host) hosts;
} mt_run_identity;

typedef struct {
    const char *directory;
    MT_ARRAY(mt_run_file) files;        /* by rank; ranks without a file are not here */
    MT_ARRAY(const char *) children;    /* names of the spawn-* directories, sorted */
    MT_ARRAY(const char *) node_spools; /* the paths of those that are newer than their traces */
    MT_ARRAY(const char *) troubles;    /* why a node's file could not be listed */
    uint64_t stamp;                     /* of the files' names, sizes and times */
    mt_run_identity identity;
    mt_scratch_directory scratch; /* for traces that cannot go beside their spools */
    struct mt_text_pool *texts;
} mt_run;

/* Lists the directory and opens only nodes' files. It may hold no rank at all: see
 * mt_run_require_ranks. */
mt_status mt_run_open(const char *directory, mt_run *run);
mt_status mt_run_require_ranks(const mt_run *run);

/* Also removes the scratch directory. */
void mt_run_close(mt_run *run);

/* Changes when the rank's newest file does. A run's stamp is the exclusive or of its files'. */
uint64_t mt_run_file_stamp(const mt_run *run, const mt_run_file *file);

/* Who may read all of the ranks' files. */
void mt_run_access(const mt_run *run, mt_access *access);

/* Whether a run's directory may hold a file of that name: a rank's, a node's, job.h5 or run.id. */
bool mt_run_is_own_name(const char *name);

/* Whether the file begins as a spool, a log or an HDF5 file does. */
bool mt_run_begins_as_trace(const char *path);

/* DIRECTORY/rank-NNNNNN.SUFFIX, where the suffix is "spool" or "h5". */
void mt_run_path(const char *directory, int32_t rank, const char *suffix, char path[PATH_MAX]);
void mt_run_job_path(const char *directory, char path[PATH_MAX]);

/* Of a rank's spool or trace. In a node's file it is a path that only their readers can open. */
void mt_run_file_path(const mt_run *run, const mt_run_file *file, const char *suffix,
                      char path[PATH_MAX]);

/* The newest profile of a rank, from its spool if it has one. Makes and changes no file. */
mt_status mt_run_profile(const mt_run *run, const mt_run_file *file, mt_profile *profile);

/* Call it for each profile, in the order of `files`. The first one says which run this is. For a
 * rank of another run it fails with MT_ERR_CONFLICT, naming both files and what differs. */
mt_status mt_run_admit(mt_run *run, const mt_run_file *file, const mt_rank_info *info);

/* Makes the scratch directory, unless it is there. It goes below $TMPDIR, or into the run's
 * directory if other hosts must see it. */
mt_status mt_run_make_scratch(mt_run *run, bool shared);

/* The path of a rank's newest trace, once the run is packed (as mt_job_open leaves it). */
void mt_run_trace_path(const mt_run *run, int32_t rank, char path[PATH_MAX]);

#endif
