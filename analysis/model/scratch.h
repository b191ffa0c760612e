/* A reader's directory for files that cannot go into the run's, and what clears up after a kill. */
#ifndef MT_MODEL_SCRATCH_H
#define MT_MODEL_SCRATCH_H

#include <sys/types.h>

#include "base/pool.h"
#include "trace/access.h"

/* Zero is none. */
typedef struct {
    const char *path; /* NULL until it is made */
    int descriptor;   /* holds it */
    pid_t guard;
    int guard_pipe;
} mt_scratch_directory;

/* Makes it in $TMPDIR, for this user alone. */
mt_status mt_scratch_make(mt_scratch_directory *scratch, mt_text_pool **texts);

/* Makes it in a run's directory, where other hosts see it and the run's owner can remove it. */
mt_status mt_scratch_make_in(mt_scratch_directory *scratch, const char *run_directory,
                             const mt_access *access, mt_text_pool **texts);

/* A file in $TMPDIR that is gone once it is closed. */
mt_status mt_scratch_open_nameless(int *descriptor);

/* Removes what killed readers and packers have left, in the run's directory and in $TMPDIR. */
void mt_scratch_sweep(const char *run_directory);

/* Starts a process that sweeps if this one ends before mt_scratch_remove. Call it before starting
 * threads or temporary files, and not under MPI. */
void mt_scratch_guard(mt_scratch_directory *scratch, const char *run_directory);

void mt_scratch_remove(mt_scratch_directory *scratch);

#endif
