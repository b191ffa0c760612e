/* A run's directory: which ranks have files there, and whether they belong together. */
#ifndef MT_MODEL_RUN_H
#define MT_MODEL_RUN_H

#include <limits.h>
#include <stdbool.h>

#include "base/error.h"
#include "trace/rank_file.h"

typedef struct {
    int32_t rank; /* as the file's name has it */
    bool has_spool, has_trace;
} mt_run_file;

/* What tells one run from another. */
typedef struct {
    int32_t rank, world_size;
    const char *job_id, *host;
    int64_t first_epoch_ns, last_epoch_ns;
} mt_run_identity;

typedef struct {
    const char *directory;
    MT_ARRAY(mt_run_file) files;     /* by rank; ranks without a file are not here */
    MT_ARRAY(const char *) children; /* names of the spawn-* directories, sorted */
    uint64_t stamp;                  /* of the files' names, sizes and times */
    mt_run_identity identity;        /* of the first rank admitted; world_size is 0 until then */
    const char *scratch;             /* for traces that cannot go beside their spools, or NULL */
    struct mt_text_pool *texts;
} mt_run;

/* Lists the directory and opens no file. It may hold no rank at all: see mt_run_require_ranks. */
mt_status mt_run_open(const char *directory, mt_run *run);
mt_status mt_run_require_ranks(const mt_run *run);

/* Also removes the scratch directory. */
void mt_run_close(mt_run *run);

/* Changes when the rank's newest file does. A run's stamp is the exclusive or of its files'. */
uint64_t mt_run_file_stamp(const mt_run *run, const mt_run_file *file);

/* DIRECTORY/rank-NNNNNN.SUFFIX, where the suffix is "spool" or "h5". */
void mt_run_path(const char *directory, int32_t rank, const char *suffix, char path[PATH_MAX]);
void mt_run_job_path(const char *directory, char path[PATH_MAX]);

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
