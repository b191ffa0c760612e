/* What `mpitally record` and the wrapper tell each other through the environment. */
#ifndef MT_LAUNCH_ENVIRONMENT_H
#define MT_LAUNCH_ENVIRONMENT_H

#include <stdlib.h>
#include <string.h>

#define MT_WRAPPER_FILE "libmpitally.so"

/* The loader splits LD_PRELOAD at the first two and expands the third, with no way to quote. */
#define MT_PRELOAD_SPECIALS " :$"

/* The process that `record` became, and an empty memory file that it holds open: process id,
 * descriptor, inode. Any descendant that starts MPI makes the file read-only. */
#define MT_WITNESS_VARIABLE "MPITALLY_INTERNAL_WITNESS"
#define MT_WITNESS_FORMAT "%d:%d:%ju"

/* Whether this process should say what is true of the whole job. MPI has not started, so only
 * the launcher can tell which rank it is. */
static inline int mt_launch_speaks_for_job(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                            "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *rank = getenv(variables[i]);
        if (rank)
            return !strcmp(rank, "0");
    }
    return 1;
}

#endif
