#include "runtime/probes/io_time.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/recorder.h"

enum { MOST_CLOCKS = 4096 };

struct mt_io_clock {
    _Alignas(64) _Atomic pid_t thread; /* 0 while it is free */
    _Atomic bool is_left_out;
    /* Twice the ticks so far. During a call: twice those less the call's start, plus 1. */
    _Atomic int64_t reading;
    _Atomic uint64_t since;
    _Atomic uintptr_t stack_pointer, address;
    _Atomic uint64_t yields; /* odd during one, which has the same two places */
};

static mt_io_clock clocks[MOST_CLOCKS];
static _Atomic uint32_t clock_count;

#define PUT(variable, value) atomic_store_explicit(&(variable), value, memory_order_release)

static mt_io_clock *find(pid_t thread)
{
    for (uint32_t i = 0, count = clock_count; i < count; i++)
        if (clocks[i].thread == thread)
            return &clocks[i];
    return NULL;
}

static mt_io_clock *find_or_take(pid_t thread)
{
    mt_io_clock *clock = find(thread);
    for (uint32_t i = 0; i < MOST_CLOCKS && !clock; i++) {
        if (clocks[i].thread ||
            !atomic_compare_exchange_strong(&clocks[i].thread, &(pid_t){0}, thread))
            continue;
        clock = &clocks[i];
        for (uint32_t count = clock_count; count <= i;)
            atomic_compare_exchange_weak(&clock_count, &count, i + 1);
    }
    return clock;
}

mt_io_clock *mt_io_clock_own(void)
{
    static mt_io_clock shared; /* by the threads that come too late; nobody reads it */
    struct mt_io_seat *seat = &mt_own_io;
    if (!seat->thread) {
        pid_t thread = (pid_t)syscall(SYS_gettid);
        const mt_io_clock *taken = find_or_take(thread);
        *seat = (struct mt_io_seat){thread, taken ? (uint32_t)(taken - clocks) : 0};
    }
    mt_io_clock *clock = &clocks[seat->index];
    return clock->thread != seat->thread ? &shared : clock->is_left_out ? NULL : clock;
}

void mt_io_clock_start(mt_io_clock *clock, uint64_t now, uintptr_t stack_pointer, uintptr_t address)
{
    int64_t reading = clock->reading;
    if (reading & 1) /* a signal handler has interrupted a call */
        return;
    PUT(clock->stack_pointer, stack_pointer);
    PUT(clock->address, address);
    PUT(clock->since, now);
    PUT(clock->reading, reading - 2 * (int64_t)now + 1);
}

void mt_io_clock_stop(mt_io_clock *clock, uint64_t now)
{
    int64_t reading = clock->reading;
    if (reading & 1)
        PUT(clock->reading, reading - 1 + 2 * (int64_t)now);
    PUT(clock->since, 0);
}

void mt_io_clock_yield(mt_io_clock *clock, uintptr_t stack_pointer, uintptr_t address)
{
    PUT(clock->stack_pointer, stack_pointer);
    PUT(clock->address, address);
    PUT(clock->yields, clock->yields | 1);
}

void mt_io_clock_resume(mt_io_clock *clock)
{
    PUT(clock->yields, (clock->yields | 1) + 1);
}

mt_yield mt_yield_of(pid_t thread)
{
    const mt_io_clock *clock = find(thread);
    uint64_t number = clock ? clock->yields : 0;
    return number & 1 ? (mt_yield){number, clock->stack_pointer, clock->address} : (mt_yield){0};
}

void mt_io_clock_abandon(void)
{
    mt_io_clock *clock = &clocks[mt_own_io.index];
    if (!mt_own_io.thread || clock->thread != mt_own_io.thread)
        return;
    if (clock->since)
        mt_io_clock_stop(clock, mt_now());
    mt_io_clock_resume(clock);
}

mt_io_time mt_io_time_of(pid_t thread)
{
    const mt_io_clock *clock = find(thread);
    if (!clock)
        return (mt_io_time){0};
    int64_t now = (int64_t)mt_now(), reading = clock->reading;
    int64_t ticks = reading & 1 ? (reading - 1) / 2 + now : reading / 2;
    mt_io_time time = {.ticks = ticks > 0 ? (uint64_t)ticks : 0, .since = clock->since};
    if (time.since) {
        time.stack_pointer = clock->stack_pointer;
        time.address = clock->address;
    }
    return time;
}

void mt_io_time_leave_out(pid_t thread)
{
    mt_io_clock *clock = find_or_take(thread);
    if (clock)
        clock->is_left_out = true;
}

void mt_io_time_forget(pid_t thread)
{
    mt_io_clock *clock = find(thread);
    if (!clock)
        return;
    clock->is_left_out = false;
    clock->reading = 0;
    clock->since = 0;
    clock->yields = 0;
    clock->thread = 0;
}
