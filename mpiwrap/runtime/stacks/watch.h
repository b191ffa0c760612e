/* Follows one thread from outside: at each visit, where its time since the last one went. Under the
 * sampler's lock. */
#ifndef MT_RUNTIME_STACKS_WATCH_H
#define MT_RUNTIME_STACKS_WATCH_H

#include "runtime/stacks/running.h"
#include "runtime/stacks/scheduler.h"
#include "runtime/stacks/split.h"

/* A thread's clocks at one moment, in ticks. */
typedef struct {
    uint64_t time;
    int64_t cpu_ns;
    uint64_t mpi, tool, paused, io;
    uint64_t call_start; /* of its latest recorded call */
} mt_thread_clocks;

/* Where a thread was found. */
typedef enum {
    MT_FOUND_RUNNABLE,
    MT_FOUND_BLOCKED,
    MT_FOUND_BLOCKED_IN_MPI,
    MT_FOUND_IN_IO
} mt_found;

typedef struct mt_watch {
    mt_running running;
    mt_task task;
    mt_thread_clocks read; /* as far as they are accounted for */
    mt_thread_times times;
    mt_split split;
    double runnable, on_cpu;   /* ticks, of late */
    int64_t queued_ns, blocks; /* the kernel's figures, as far as they are accounted for */
    int64_t ticked_ns[2];      /* likewise, by mt_cpu_clock */
    const mt_call *recorder;   /* whose clocks `read` has */
    mt_found found;
    mt_stay stay;    /* where it was last found off its CPU, with the ticks to record */
    mt_place latest; /* outside MPI, as if preempted */
    int64_t unplaced_blocked, unplaced_preempted, unplaced_running, unrecorded_mpi_preempted;
    uint64_t ran, sampled, blocked, found_in_io, recorded; /* when it last did, or was */
} mt_watch;

typedef struct {
    uint64_t now;
    int64_t period;       /* between samples, in ticks */
    int64_t longest_stay; /* that goes unrecorded */
    bool is_last;
} mt_visit;

/* NULL if memory is short. A new thread's clocks start at 0. */
mt_watch *mt_watch_create(mt_thread *thread, bool is_new);
void mt_watch_free(mt_watch *watch);

void mt_watch_visit(mt_watch *watch, const mt_visit *visit);

#endif
