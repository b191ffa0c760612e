/* What is known of a watched thread, and of one visit to it. */
#ifndef MT_RUNTIME_STACKS_SURVEY_H
#define MT_RUNTIME_STACKS_SURVEY_H

#include "runtime/probes/io_time.h"
#include "runtime/stacks/running.h"
#include "runtime/stacks/scheduler.h"
#include "runtime/stacks/split.h"

enum { MT_PERIODS_PER_RECORD = 4, MT_RECENT_PERIODS = 100 };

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
    uint64_t ran, sampled, found_in_io, recorded; /* when it last did, or was */
    uint64_t restless_until;                      /* so long it is visited every period */
} mt_watch;

enum { MT_RESTLESS_NS = 2000000000 }; /* at most, after a thread has blocked */

typedef struct {
    uint64_t now;
    int64_t period;       /* between samples, in ticks */
    int64_t longest_stay; /* that goes unrecorded */
    bool is_last;
} mt_visit;

typedef struct {
    mt_watch *watch;
    const mt_visit *visit;
    int32_t thread;
    mt_span span;
    int64_t mpi, io;     /* parts of the span */
    int64_t cpu_ns;      /* the thread's clock */
    uint64_t call_start; /* of the MPI call that it is in, or 0 */
    mt_io_time io_time;
    bool is_still, is_blocked; /* the first: it has not run since the last visit */
    mt_task_block block;
} mt_survey;

static inline uint64_t mt_survey_long_call_start(const mt_survey *seen)
{
    bool is_long = seen->call_start + (uint64_t)seen->visit->period < seen->visit->now;
    return is_long ? seen->call_start : 0;
}

#endif
