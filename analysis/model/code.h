/* The job's tables that name code, beside those of job.h. Routines and frames are referred to by
 * their row. */
#ifndef MT_MODEL_CODE_H
#define MT_MODEL_CODE_H

#include "base/rows.h"
#include "trace/rank.h"

typedef enum {
    MT_CODE_OWN,     /* the application's, or of any library that is not known to be general */
    MT_CODE_LIBRARY, /* BLAS, FFTW, HDF5, NumPy and the like */
    MT_CODE_SYSTEM,  /* the C, C++, Fortran and OpenMP runtimes, interpreters, MPI, the tool */
} mt_code_origin;

/* A function of the program. (A "function" in job.h is one of MPI's.) */
typedef struct {
    const char *name; /* as its author wrote it; "MODULE+0xSTART" if there is no symbol */
    const char *module, *file;
    int32_t line; /* its first; 0 if not known */
    int32_t origin;
    int32_t is_named;
} mt_job_routine;

/* One tree for all ranks, with inlined functions as frames of their own. Parents come first. */
typedef struct {
    int32_t parent; /* or MT_NO_FRAME */
    int32_t routine;
    const char *file;
    int32_t line; /* being run, or of the call; 0 if not known */
    uint32_t flags;
} mt_job_frame;

/* What a rank's frame stands for: a row for the function that was called, and then one for each
 * that was inlined into it. These keep the names when the module is gone. */
typedef struct {
    int32_t module, routine;
    uint64_t offset;
    uint64_t function_key; /* its start; of a script's, mixed with a hash of its name */
    const char *file;
    int32_t line;
} mt_job_code_address;

/* Outside MPI; by rank, thread and frame. */
typedef struct {
    int32_t rank, thread, frame;
    int32_t state; /* mt_doing */
    int64_t duration_ns;
} mt_job_stack;

/* What an event counted in a routine itself, if anything; by rank, routine and event. The ranks
 * share so many rows equally, and one with more loses its smallest routines'. */
enum { MT_JOB_ROUTINE_COUNTS = 3000000 };
typedef struct {
    int32_t rank, routine, event;
    int64_t total;
} mt_job_routine_count;

/* Summed over ranks. */
typedef struct {
    int32_t site, frame;
    int32_t caller; /* the first frame above the application's own layer around MPI */
    int64_t duration_ns, estimated_ns, wait_ns;
} mt_job_path;

typedef struct {
    int32_t rank, thread;
    int64_t state_ns[MT_DOING_COUNT];
} mt_job_time;

typedef struct {
    int32_t rank;
    mt_idle_row row; /* with the job's frame */
} mt_job_idle;

typedef struct {
    int32_t rank;
    mt_file_row row;
} mt_job_file;

static inline void mt_file_add(mt_file_row *sum, const mt_file_row *more)
{
    mt_add(&sum->opens, more->opens);
    mt_add(&sum->reads, more->reads);
    mt_add(&sum->writes, more->writes);
    mt_add(&sum->syncs, more->syncs);
    mt_add(&sum->bytes_read, more->bytes_read);
    mt_add(&sum->bytes_written, more->bytes_written);
    mt_add(&sum->duration_ns, more->duration_ns);
    mt_add(&sum->mpi_ns, more->mpi_ns);
}

typedef struct {
    int32_t rank;
    int64_t time_ns; /* since the rank's start */
    int64_t rss_bytes;
} mt_job_memory;

#endif
