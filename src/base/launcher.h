/* What the launcher that started this process says of the job, before MPI has started. */
#ifndef MT_BASE_LAUNCHER_H
#define MT_BASE_LAUNCHER_H

#include <stdbool.h>
#include <sys/types.h>

typedef enum {
    MT_LAUNCHER_NONE,
    MT_LAUNCHER_OPEN_MPI,
    MT_LAUNCHER_HYDRA, /* of MPICH, MVAPICH and Intel MPI */
    MT_LAUNCHER_SLURM,
    MT_LAUNCHER_OTHER,
} mt_launcher_kind;

enum { MT_JOB_ID_SIZE = 192 };

typedef struct {
    mt_launcher_kind kind;
    int rank, size;   /* the size is 0 if the launcher does not tell it */
    bool is_one_node; /* false also if it does not tell */
    pid_t daemon;     /* the ancestor that is Open MPI's or Hydra's part on this node, or 0 */
    char job_id[MT_JOB_ID_SIZE]; /* equal on all ranks; unlike other running jobs'; or "" */
} mt_launcher;

/* Where launchers nest, as mpirun does in a Slurm job, it finds the inner one. */
void mt_launcher_find(mt_launcher *launcher);

#endif
