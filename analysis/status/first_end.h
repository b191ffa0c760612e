/* Which ranks ended by themselves, and which were only ended with the job. docs/hangs.md has the
 * rules. */
#ifndef MT_STATUS_FIRST_END_H
#define MT_STATUS_FIRST_END_H

#include "status/snapshot.h"

typedef enum {
    MT_END_NONE,    /* it runs, finished, or has no trace */
    MT_END_FAULT,   /* a signal for what it did itself, such as SIGSEGV */
    MT_END_ABORT,   /* MPI_Abort */
    MT_END_EXIT,    /* without MPI_Finalize */
    MT_END_GAVE_UP, /* a signal that the loss of a peer can cause too, such as SIGABRT */
    MT_END_KILLED,  /* a signal from outside */
    MT_END_SILENT,  /* how is not known */
} mt_end_kind;

mt_end_kind mt_end_kind_of(const mt_snapshot_rank *rank);

/* A moment that does not exist is INT64_MAX, or INT64_MIN where it is an upper limit. */
typedef struct {
    int32_t rank; /* the first that ended by itself, or MT_SNAPSHOT_NONE */
    bool any_alive, is_alone;
    bool all_exited; /* together and with one status, as when their launcher is killed */
    int64_t first_kill_ns, first_own_ns, last_ns;
    int32_t first_kill_signal;
    int64_t singled_out_ns; /* ranks that died of it up to then were killed before the job was */
} mt_first_end;

mt_first_end mt_first_end_find(const mt_snapshot *snapshot);
bool mt_ended_by_itself(const mt_first_end *first, const mt_snapshot_rank *rank);

#endif
