#include "runtime/counters/counters.h"

#include <stdlib.h>
#include <sys/param.h>

#include "runtime/budget.h"
#include "runtime/counters/usage.h"
#include "runtime/spool/define.h"

enum {
    LIFE_PER_OPENING = 100, /* a thread that lives this many times as long was worth its set */
    LONGEST_OPENING_NS = 200000,
    LEAST_UNSEEN_NS = 10000000,
    USED_PER_UNSEEN = 50,
};

struct mt_counters {
    pid_t os_id;
    mt_event_set *set;
    bool wants_set;
    uint64_t born, opening_ticks;
    uint64_t ticks, unpaused_ticks, mpi_ticks, switches; /* at the last update */
    int64_t *raw;
    mt_reading totals[];
};

static mt_budget short_lived;               /* the sets of threads that were not worth them */
static _Atomic uint64_t opening_ticks;      /* of the latest set */
static _Atomic uint64_t switches;           /* how often a pause has begun or ended */
static _Atomic int64_t cpu_ns, page_faults; /* the sums of all steps, paused ones too */
static _Atomic int64_t own_cpu_ns;
static mt_usage process_at_start;

/* False if the thread has ended. An event that the kernel does not count anyway stays as it was. */
static bool read_usage(const mt_counters *counters, int64_t *raw)
{
    mt_usage usage;
    if (!mt_usage_of_thread(counters->os_id, &usage))
        return false;
    for (size_t i = 0; i < mt_thread_event_count; i++)
        raw[i] = mt_thread_events[i].is_task_clock    ? usage.cpu_ns
                 : mt_thread_events[i].is_page_faults ? usage.page_faults
                                                      : 0;
    return true;
}

static void open_set(mt_counters *counters)
{
    uint64_t before = mt_now();
    counters->wants_set = false;
    if (mt_thread_events_start(counters->os_id, &counters->set) != MT_OK) {
        mt_note("some threads count only task clock and page faults: %s", mt_error_text());
        read_usage(counters, counters->raw);
        return;
    }
    for (size_t i = 0; i < mt_thread_event_count; i++)
        counters->raw[i] = 0;
    opening_ticks = counters->opening_ticks =
        MIN(mt_now() - before, mt_ticks_in(LONGEST_OPENING_NS));
}

mt_counters *mt_counters_open(pid_t os_id, mt_counting_start start)
{
    size_t count = mt_thread_event_count;
    mt_counters *counters =
        count ? calloc(1, sizeof *counters + count * (sizeof(mt_reading) + sizeof(int64_t))) : NULL;
    if (!counters)
        return NULL;
    *counters = (mt_counters){.os_id = os_id,
                              .wants_set = true,
                              .switches = switches,
                              .raw = (int64_t *)(counters->totals + count)};
    for (size_t i = 0; i < count; i++)
        counters->totals[i].event = mt_thread_events[i].id;
    if (start == MT_COUNT_FROM_NOW ||
        (start == MT_COUNT_NEW_THREAD && !mt_budget_is_spent(&short_lived)))
        open_set(counters);
    counters->ticks = mt_now();
    counters->unpaused_ticks = mt_unpaused_now();
    counters->born = start == MT_COUNT_FOUND_THREAD ? 0 : counters->ticks;
    return counters;
}

const mt_event_set *mt_counters_set(const mt_counters *counters)
{
    return counters->set;
}

static bool is_young(const mt_counters *counters)
{
    return counters->born && mt_now() - counters->born < LIFE_PER_OPENING * opening_ticks;
}

void mt_counters_close(mt_counters *counters)
{
    if (counters && counters->set) {
        mt_thread_events_stop(counters->set);
        if (is_young(counters))
            short_lived.spent_ticks += counters->opening_ticks;
    }
    free(counters);
}

typedef struct {
    double unpaused, in_mpi; /* the second is a share of the first */
    uint32_t flags;
} shares;

/* Of the time since the last update. */
static shares share_out(mt_counters *counters, mt_counted_time time)
{
    uint64_t now = mt_now(), unpaused_now = mt_unpaused_now(), switched = switches;
    double ticks = (double)(now - counters->ticks) + 1;
    double unpaused = (double)(int64_t)(unpaused_now - counters->unpaused_ticks) + 1;
    double in_mpi = (double)(time.mpi_ticks - counters->mpi_ticks);
    shares parts = {counters->switches % 2 ? 0 : 1, 1, 0};
    if (counters->switches < switched) {
        parts.unpaused = MAX(0, MIN(unpaused / ticks, 1));
        parts.flags = MT_COUNT_SCALED;
        counters->switches = switched;
    }
    if (!time.all_in_mpi) {
        parts.in_mpi = in_mpi < unpaused ? in_mpi / unpaused : in_mpi > 0;
        parts.flags |= in_mpi > 0 ? MT_COUNT_ESTIMATED : 0;
    }
    counters->ticks = now;
    counters->unpaused_ticks = unpaused_now;
    counters->mpi_ticks = time.mpi_ticks;
    return parts;
}

static int64_t part_of(int64_t count, double share)
{
    return share == 1 ? count : (int64_t)((double)count * share + 0.5);
}

const mt_reading *mt_counters_update(mt_counters *counters, mt_counted_time time, mt_reading *steps)
{
    int64_t raw[MT_MAX_THREAD_EVENTS] = {0};
    bool read =
        counters->set ? mt_event_set_read(counters->set, raw) == MT_OK : read_usage(counters, raw);
    shares parts = share_out(counters, time);
    if (counters->set && mt_event_set_was_scaled(counters->set))
        parts.flags |= MT_COUNT_SCALED;
    for (size_t i = 0; i < mt_thread_event_count; i++) {
        const mt_thread_event *event = &mt_thread_events[i];
        int64_t whole = read ? raw[i] - counters->raw[i] : 0, step = part_of(whole, parts.unpaused);
        bool counted = read && (counters->set || event->is_task_clock || event->is_page_faults);
        counters->raw[i] += whole;
        counters->totals[i].value += step;
        counters->totals[i].in_mpi += part_of(step, parts.in_mpi);
        counters->totals[i].flags |= parts.flags | (counted ? 0 : MT_COUNT_DROPPED);
        if (steps)
            steps[i] = (mt_reading){.event = event->id, .value = step};
        if (event->is_task_clock || event->is_page_faults)
            *(event->is_task_clock ? &cpu_ns : &page_faults) += whole;
    }
    if (read && counters->wants_set && !is_young(counters))
        open_set(counters);
    return counters->totals;
}

void mt_counters_switch_pause(mt_counters *counters)
{
    counters->switches++;
}

void mt_counters_pause_switched(void)
{
    switches++;
}

void mt_counters_add_own_cpu(int64_t ns)
{
    own_cpu_ns += ns;
}

void mt_counters_mark_start(void)
{
    process_at_start = mt_usage_of_process();
    cpu_ns = page_faults = 0;
}

size_t mt_counters_of_unseen_threads(mt_reading readings[2])
{
    mt_usage process = mt_usage_of_process();
    int64_t used_ns = process.cpu_ns - process_at_start.cpu_ns;
    int64_t unseen_ns = used_ns - cpu_ns - own_cpu_ns;
    int64_t unseen_faults = process.page_faults - process_at_start.page_faults - page_faults;
    if (!cpu_ns || unseen_ns < LEAST_UNSEEN_NS || unseen_ns < used_ns / USED_PER_UNSEEN)
        return 0;
    double unpaused = switches ? (double)mt_unpaused_now() / (double)mt_now() : 1;
    size_t count = 0;
    for (size_t i = 0; i < mt_thread_event_count; i++) {
        const mt_thread_event *event = &mt_thread_events[i];
        int64_t whole = event->is_task_clock ? unseen_ns : MAX(unseen_faults, 0);
        if (event->is_task_clock || event->is_page_faults)
            readings[count++] = (mt_reading){event->id, switches ? MT_COUNT_SCALED : 0,
                                             part_of(whole, unpaused), 0};
    }
    return count;
}
