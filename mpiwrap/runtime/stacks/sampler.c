#include "runtime/stacks/sampler.h"

#include <errno.h>
#include <poll.h>
#include <string.h>

#include "base/rows.h"
#include "runtime/budget.h"
#include "runtime/calls/paths.h"
#include "runtime/futex.h"
#include "runtime/own_thread.h"
#include "runtime/probes/file_uses.h"
#include "runtime/probes/probes.h"
#include "runtime/section.h"
#include "runtime/spool/define.h"
#include "runtime/spool/file.h"
#include "runtime/spool/stream.h"
#include "runtime/stacks/affinity.h"
#include "runtime/stacks/in_mpi.h"
#include "runtime/stacks/limit.h"
#include "runtime/stacks/tree.h"
#include "runtime/stacks/watch.h"
#include "runtime/threads/list.h"
#include "runtime/unwind/unwind.h"

enum {
    LONGEST_NAP_NS = 100000000,
    PERIODS_PER_NAP = 5, /* while no thread blocks */
    NAP_PER_ROUND = 100, /* the least, against what a round costs */
    STILL_THREADS_PER_ROUND = 32,
    SHORTEST_PERIOD_SHARE = 8,
    LONGEST_OPENING_NS = 300000,
    MOST_POLLED = 64,
};

/* Programs repeat in round times, against which samples then drift by the golden ratio. */
static const double ODD_SHARE = 0.9618;

typedef struct {
    mt_watch *watch;
    int64_t first_cpu_ns;
    uint64_t retry; /* when to try for a ring again */
    mt_affinity affinity;
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* taken after the list of threads */
static MT_ARRAY(entry) entries;
static bool is_on, has_rings;
static _Atomic uint32_t is_stopped;
static int64_t period_ns;
static int64_t life_ns; /* the CPU time of the threads that ended lately */
static mt_budget short_lived;

static uint64_t random_below(uint64_t bound)
{
    static uint64_t state;
    state = (state ? state : mt_clock_ticks()) * UINT64_C(6364136223846793005) + 1;
    return (state >> 24) % bound;
}

/* ---- Rings. ---- */

static void explain_refusal(int error)
{
    if (error == ENOMEM) {
        mt_note("some running threads have no stacks, for want of locked memory; raise "
                "'ulimit -l' and kernel.perf_event_mlock_kb");
        return;
    }
    if (error == EACCES || error == EPERM || error == ENOSYS)
        mt_note("running threads have no stacks: perf_event_open is refused (%s); have "
                "kernel.perf_event_paranoid set to 2 or less, and in a container allow that system "
                "call",
                strerror(error));
    else if (error != ESRCH)
        mt_note("some running threads have no stacks: perf_event_open failed (%s)",
                strerror(error));
}

static bool open_ring(entry *each, int64_t ring_period_ns)
{
    bool is_open = mt_running_open(&each->watch->running, ring_period_ns);
    if (!is_open) {
        explain_refusal(errno);
        each->retry = mt_now() + mt_ticks_in(MT_NS_PER_SECOND);
    }
    return is_open;
}

/* A thread's first sample comes after a whole period. So that short ones have some, and not all at
 * the same step, a new thread is sampled faster until it is older. */
static void open_first_ring(entry *each)
{
    if (mt_budget_is_spent(&short_lived))
        return;
    int64_t longest_ns = mt_clamp(life_ns / 4, period_ns / SHORTEST_PERIOD_SHARE, period_ns);
    uint64_t before = mt_now();
    open_ring(each,
              life_ns ? longest_ns - (int64_t)random_below((uint64_t)longest_ns / 2) : period_ns);
    if (life_ns)
        short_lived.spent_ticks += 2 * MIN(mt_now() - before, mt_ticks_in(LONGEST_OPENING_NS));
}

static void renew_ring(entry *each, uint64_t now)
{
    const mt_watch *watch = each->watch;
    const mt_ring *ring = watch->running.ring;
    int64_t used_ns = watch->read.cpu_ns - each->first_cpu_ns;
    bool is_due = ring ? ring->period_ns != period_ns && used_ns > 2 * life_ns
                       : watch->ran == now && used_ns > period_ns / SHORTEST_PERIOD_SHARE;
    is_due |= ring && !ring->wakes_reader && mt_unwind_has_scripts();
    if (has_rings && is_due && now > each->retry)
        open_ring(each, period_ns);
}

/* ---- The threads. ---- */

static mt_visit visit_at(uint64_t now, bool is_last)
{
    int64_t longest_stay_ns = MT_NS_PER_SECOND * (int64_t)(1 + entries.count / 64);
    return (mt_visit){now, (int64_t)mt_ticks_in(MIN(period_ns, LONGEST_NAP_NS)),
                      (int64_t)mt_ticks_in(longest_stay_ns), is_last};
}

static void thread_started(mt_thread *thread, mt_counting_start start)
{
    pthread_mutex_lock(&lock);
    mt_watch *watch = is_on && mt_array_reserve(&entries, entries.count)
                          ? mt_watch_create(thread, start == MT_COUNT_NEW_THREAD)
                          : NULL;
    if (watch) {
        entry *added = &entries.rows[entries.count++];
        *added = (entry){.watch = watch, .first_cpu_ns = watch->read.cpu_ns};
        thread->watch = watch;
        if (thread->id == 0)
            has_rings = open_ring(added, period_ns) || errno == ENOMEM;
        else if (has_rings && thread->role != MT_THREAD_MPI)
            open_first_ring(added);
    }
    pthread_mutex_unlock(&lock);
}

static void end_watch(entry *each, uint64_t now)
{
    mt_visit visit = visit_at(now, true);
    mt_watch_visit(each->watch, &visit);
    mt_running_close(&each->watch->running);
    mt_task_close(&each->watch->task);
}

static void thread_ending(mt_thread *thread)
{
    if (!thread->watch)
        return;
    pthread_mutex_lock(&lock);
    entry *each = entries.rows + entries.count - 1;
    while (each->watch != thread->watch)
        each--;
    if (is_on) {
        end_watch(each, mt_now());
        mt_records_finish();
        int64_t used_ns = MAX(each->watch->read.cpu_ns - each->first_cpu_ns, 1);
        life_ns = life_ns ? (3 * life_ns + used_ns) / 4 + 1 : used_ns;
    }
    *each = entries.rows[--entries.count];
    mt_watch_free(thread->watch);
    thread->watch = NULL;
    pthread_mutex_unlock(&lock);
}

static void take_path(mt_call *call, const mt_stack *path)
{
    int32_t frame = mt_state == MT_STATE_RECORDING ? mt_tree_try_add(path) : MT_NO_FRAME;
    if (frame == MT_NO_FRAME)
        return;
    mt_stream_append(call,
                     (mt_record_head){MT_RECORD_PATH, MT_PATH_FOLLOWED, 0, call->thread->id,
                                      (int64_t)call->start},
                     &(mt_record_span){frame, (int32_t)call->site.id, call->end - call->start, 0},
                     NULL, 0);
    if (call->thread->watch)
        mt_in_mpi_note_followed(&call->thread->watch->running, call);
}

/* ---- The rounds. ---- */

typedef struct {
    int64_t nap_ns, most_nap_ns; /* as the threads' states ask, and as their rings allow */
    struct pollfd events[MOST_POLLED];
    size_t event_count;
} plan;

static bool has_samples(const mt_watch *watch)
{
    return watch->running.ring && mt_ring_has_samples(watch->running.ring);
}

/* Threads that have long been blocked take turns. */
static bool is_due(size_t index, uint64_t round, const mt_visit *visit)
{
    const mt_watch *watch = entries.rows[index].watch;
    int64_t waited = (int64_t)(visit->now - watch->read.time);
    if (has_samples(watch) || !watch->recorded)
        return true;
    if (watch->ran + mt_ticks_in(MT_RESTLESS_NS) > visit->now && watch->ran)
        return waited > visit->period / 2;
    return waited > (PERIODS_PER_NAP - 1) * visit->period &&
           (index + round) % (1 + entries.count / STILL_THREADS_PER_ROUND) == 0;
}

static void add_to_plan(plan *next, const mt_watch *watch, uint64_t now)
{
    const mt_ring *ring = watch->running.ring;
    if (watch->restless_until > now)
        next->nap_ns = period_ns;
    if (!ring)
        return;
    next->most_nap_ns = MIN(next->most_nap_ns, ring->period_ns * (int64_t)ring->capacity * 2 / 3);
    int number = next->event_count < MOST_POLLED ? mt_descriptor_number(&ring->event) : -1;
    if (number >= 0)
        next->events[next->event_count++] = (struct pollfd){number, POLLIN, 0};
}

static void make_round(plan *next)
{
    static uint64_t round;
    round++;
    for (size_t i = 0; i < entries.count; i++) {
        entry *each = &entries.rows[i];
        mt_visit visit = visit_at(mt_now(), false);
        if (is_due(i, round, &visit)) {
            mt_watch_visit(each->watch, &visit);
            renew_ring(each, visit.now);
            if (each->watch->ran == visit.now)
                mt_affinity_update(&each->affinity, each->watch->task.os_id,
                                   each->watch->running.thread->id, visit.now);
        }
        add_to_plan(next, each->watch, visit.now);
    }
    if (mt_settings.is_log && mt_settings.profile && has_rings)
        mt_limit_update(mt_now());
    mt_records_finish();
}

static void record_file_uses(void)
{
    if (is_on && !mt_settings.profile)
        mt_file_uses_collect(mt_record_file_use);
    mt_records_finish();
}

/* A running mean, in which the first reading of a library's unwind data counts for little. */
static int64_t cost_of_round(void)
{
    static int64_t used_ns, mean_ns;
    int64_t before_ns = used_ns;
    used_ns = mt_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    mt_counters_add_own_cpu(used_ns - before_ns);
    mean_ns += (MIN(used_ns - before_ns, 2 * mean_ns + period_ns / NAP_PER_ROUND) - mean_ns) / 8;
    return mean_ns;
}

/* A script's frames must be read as soon as a sample is taken. */
static void nap(plan *next, int64_t ns)
{
    struct timespec time = {0, ns};
    if (!next->event_count) {
        syscall(SYS_futex, &is_stopped, FUTEX_WAIT_PRIVATE, 0, &time, NULL, 0);
        return;
    }
    ppoll(next->events, next->event_count, &time, NULL);
    for (size_t i = 0; i < next->event_count; i++)
        if (next->events[i].revents & ~POLLIN) { /* its thread has ended, so it is always ready */
            syscall(SYS_futex, &is_stopped, FUTEX_WAIT_PRIVATE, 0, &time, NULL, 0);
            break;
        }
}

static void *run(void *unused)
{
    mt_section_enter(); /* so that its time is charged to nobody */
    for (bool goes_on = true; goes_on;) {
        plan next = {PERIODS_PER_NAP * period_ns, LONGEST_NAP_NS, {{0}}, 0};
        pthread_mutex_lock(&lock);
        goes_on = !is_stopped && mt_state <= MT_STATE_RECORDING;
        if (goes_on && is_on)
            make_round(&next);
        if (goes_on && mt_probes_tick())
            record_file_uses();
        pthread_mutex_unlock(&lock);
        int64_t ns =
            MIN(MAX(next.nap_ns, NAP_PER_ROUND * cost_of_round()), PERIODS_PER_NAP * period_ns);
        if (goes_on)
            nap(&next, period_ns ? MIN(ns, next.most_nap_ns) : LONGEST_NAP_NS);
    }
    return unused;
}

void mt_sampler_prepare(void)
{
    static const mt_thread_observer observer = {thread_started, thread_ending};
    period_ns = (int64_t)((double)mt_settings.sample_period_ns * ODD_SHARE);
    if (!period_ns)
        return;
    if (!mt_records_start()) {
        mt_note("no stacks are sampled: %s", mt_error_text());
        return;
    }
    is_on = true;
    mt_rings_prepare();
    mt_unwind_start();
    mt_paths_start(take_path);
    mt_thread_list_observe(&observer);
}

void mt_sampler_start(void)
{
    if (is_on)
        mt_define(MT_CHUNK_SAMPLING, &(mt_definition){.numbers = {has_rings ? period_ns : 0}},
                  (const char *[]){NULL});
    pthread_t thread;
    int error = mt_thread_create_hidden(&thread, run);
    if (error)
        mt_note("stacks are sampled only at the end of each thread: %s", strerror(error));
    else
        pthread_detach(thread);
}

void mt_sampler_catch_up(void)
{
    if (mt_state != MT_STATE_RECORDING || mt_section_is_open())
        return;
    mt_section_enter();
    pthread_mutex_lock(&lock);
    for (size_t i = 0; is_on && i < entries.count; i++) {
        mt_visit visit = visit_at(mt_now(), false);
        if (has_samples(entries.rows[i].watch))
            mt_watch_visit(entries.rows[i].watch, &visit);
    }
    mt_records_finish();
    pthread_mutex_unlock(&lock);
    mt_section_leave(NULL);
}

void mt_sampler_stop(void)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; is_on && i < entries.count; i++)
        end_watch(&entries.rows[i], mt_checked_get(&mt_header->end));
    record_file_uses();
    mt_limit_stop(mt_now());
    is_on = false;
    is_stopped = true;
    pthread_mutex_unlock(&lock);
    syscall(SYS_futex, &is_stopped, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}
