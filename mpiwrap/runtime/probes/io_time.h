/* Each thread's time in the application's calls on files, outside MPI, and its yields. Any thread
 * may ask, without a lock. */
#ifndef MT_RUNTIME_PROBES_IO_TIME_H
#define MT_RUNTIME_PROBES_IO_TIME_H

#include <stdint.h>
#include <sys/types.h>

typedef struct {
    uint64_t ticks; /* so far, with the present call; running, blocked or preempted */
    /* Of the present call, else 0. Its caller's frames stand still while `since` stays the same. */
    uint64_t since;
    uintptr_t stack_pointer, address;
} mt_io_time;

mt_io_time mt_io_time_of(pid_t thread);

/* A thread that waits by sched_yield beside a busy one hardly runs, so no sample finds it, and the
 * kernel does not tell where a runnable thread stands. All 0 unless it is in that call. */
typedef struct {
    uint64_t number; /* the frames stand still while it stays the same */
    uintptr_t stack_pointer, address;
} mt_yield;

mt_yield mt_yield_of(pid_t thread);

/* The thread is MPI's, so its I/O is not the application's. */
void mt_io_time_leave_out(pid_t thread);

/* After its last reading. */
void mt_io_time_forget(pid_t thread);

/* ---- For the thread itself, in a signal handler too. ---- */

typedef struct mt_io_clock mt_io_clock;

/* NULL if the thread is left out. */
mt_io_clock *mt_io_clock_own(void);

void mt_io_clock_start(mt_io_clock *clock, uint64_t now, uintptr_t stack_pointer,
                       uintptr_t address);
void mt_io_clock_stop(mt_io_clock *clock, uint64_t now);

void mt_io_clock_yield(mt_io_clock *clock, uintptr_t stack_pointer, uintptr_t address);
void mt_io_clock_resume(mt_io_clock *clock);

/* Before a longjmp, which may leave a call for good. */
void mt_io_clock_abandon(void);

#endif
