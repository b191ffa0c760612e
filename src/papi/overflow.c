#include "papi/overflow.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "base/clock.h"
#include "components/process.h"
#include "components/sde/sde.h"
#include "papi/events.h"
#include "papi/options.h"

enum { VECTOR_BITS = 64 };

static mt_papi_watch *watch_of(mt_papi_set *set, const mt_event *event)
{
    for (size_t i = 0; i < set->sampling.watches.count; i++)
        if (set->sampling.watches.rows[i].event == event)
            return &set->sampling.watches.rows[i];
    return NULL;
}

static uintptr_t address_in(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return (uintptr_t)context->uc_mcontext.pc;
#elif defined(__powerpc64__)
    return (uintptr_t)context->uc_mcontext.gp_regs[32];
#else
    (void)context;
    return 0;
#endif
}

/* The event's bit of the vector, unless a profile took the overflow. */
static uint64_t note_overflow(mt_papi_watch *watch, int index, uint64_t weight, void *context)
{
    if (!watch->profile.ranges)
        return UINT64_C(1) << index;
    mt_papi_profile_sample(&watch->profile, address_in(context), weight);
    return 0;
}

static void call_handler(mt_papi_set *set, uint64_t vector, void *context)
{
    if (!vector)
        return;
    /* A handler that counted toward the next overflow could keep the program from moving on. */
    mt_event_set_hold(set->core, true);
    set->sampling.handler(set->handle, (void *)address_in(context), (long long)vector, context);
    if (set->core) /* unless the handler destroyed the set */
        mt_event_set_hold(set->core, false);
}

static void on_tick(mt_papi_set *set, void *context)
{
    mt_papi_sampling *sampling = &set->sampling;
    if (!sampling->values || mt_event_set_read(set->core, sampling->values))
        return;
    uint64_t vector = 0;
    for (size_t i = 0; i < sampling->watches.count; i++) {
        mt_papi_watch *watch = &sampling->watches.rows[i];
        int index = mt_event_set_index(set->core, watch->event);
        if (sampling->values[index] < watch->due)
            continue;
        uint64_t excess = (uint64_t)sampling->values[index] - (uint64_t)watch->due;
        uint64_t passed = excess / (uint64_t)watch->threshold + 1;
        watch->due = (int64_t)((uint64_t)watch->due + passed * (uint64_t)watch->threshold);
        vector |= note_overflow(watch, index, passed, context);
    }
    call_handler(set, vector, context);
}

static void on_interrupt(int descriptor, void *context)
{
    mt_papi_set *set;
    for (int i = 0; i < MT_PAPI_MAX_SETS && (set = mt_papi_sets[i]); i++) {
        if (set->starter != mt_process_thread_id())
            continue;
        int index = mt_event_set_sampled_index(set->core, descriptor);
        if (index < 0)
            continue;
        mt_papi_watch *watch = watch_of(set, mt_event_set_event(set->core, (size_t)index));
        call_handler(set, note_overflow(watch, index, 1, context), context);
        return;
    }
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    int saved_errno = errno;
    if (info->si_code == SI_TIMER) {
        mt_papi_set *set = mt_papi_set_at(info->si_value.sival_int);
        if (set && set->starter == mt_process_thread_id())
            on_tick(set, context);
    } else if (info->si_code > 0) {
        on_interrupt(info->si_fd, context);
    }
    errno = saved_errno;
}

static bool watches_sde(const mt_papi_set *set, uint32_t id)
{
    for (size_t i = 0; i < set->sampling.watches.count; i++) {
        const mt_counter *counter = mt_event_counter(set->sampling.watches.rows[i].event);
        if (counter && counter->component == &mt_sde_component && mt_sde_id(counter) == id)
            return true;
    }
    return false;
}

static void tick_now(mt_papi_set *set)
{
    sigset_t overflow, before;
    ucontext_t context;
    sigemptyset(&overflow);
    sigaddset(&overflow, MT_PAPI_SIGNAL);
    pthread_sigmask(SIG_BLOCK, &overflow, &before);
    getcontext(&context);
    on_tick(set, &context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* libsde looks these two up by name. It calls the first at each step of a counter that it created,
 * which therefore overflows at once, without waiting for the timer. */
void papi_sde_check_overflow_status(uint32_t id, long long value);
int papi_sde_set_timer_for_overflow(void);

void papi_sde_check_overflow_status(uint32_t id, long long value)
{
    (void)value;
    mt_papi_set *set;
    for (int i = 0; i < MT_PAPI_MAX_SETS && (set = mt_papi_sets[i]); i++)
        if (set->starter == mt_process_thread_id() && watches_sde(set, id))
            tick_now(set);
}

/* A set with overflows in software has its timer from the start. */
int papi_sde_set_timer_for_overflow(void)
{
    return PAPI_OK;
}

/* The handler stays for good: a signal may still be on its way when its set has stopped. */
static int catch_signal(void)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    if (sigaction(MT_PAPI_SIGNAL, &action, NULL))
        return mt_papi_refuse(PAPI_ESYS, "cannot catch the overflow signal: %m");
    return PAPI_OK;
}

void mt_papi_rebase_watches(mt_papi_set *set, const long long *values)
{
    for (size_t i = 0; i < set->sampling.watches.count; i++) {
        mt_papi_watch *watch = &set->sampling.watches.rows[i];
        long long now = values ? values[mt_event_set_index(set->core, watch->event)] : 0;
        watch->due = now > INT64_MAX - watch->threshold ? INT64_MAX : now + watch->threshold;
    }
}

mt_status mt_papi_accumulate_watched(mt_papi_set *set, long long *sums)
{
    int64_t *counts = set->sampling.values;
    size_t count = mt_event_set_count(set->core);
    memset(counts, 0, count * sizeof *counts);
    MT_TRY(mt_event_set_accumulate(set->core, counts));
    for (size_t i = 0; sums && i < count; i++)
        __builtin_add_overflow(sums[i], counts[i], &sums[i]); /* wraps, as a counter does */
    for (size_t i = 0; i < set->sampling.watches.count; i++) {
        mt_papi_watch *watch = &set->sampling.watches.rows[i];
        int64_t counted = counts[mt_event_set_index(set->core, watch->event)];
        watch->due = (int64_t)((uint64_t)watch->due - (uint64_t)counted);
    }
    return MT_OK;
}

static int need_signal_safe_reads(const mt_papi_set *set)
{
    for (size_t i = 0; i < mt_event_set_count(set->core); i++) {
        const mt_event *event = mt_event_set_event(set->core, i);
        const mt_component *component = mt_components[mt_papi_component_of(event)];
        if (component->runs_command)
            return mt_papi_refuse(PAPI_ECOMBO, "%s is read by a command, which a timer cannot run",
                                  mt_event_name(event));
        if (component->allocates)
            return mt_papi_refuse(PAPI_ECOMBO, "%s cannot be read in a timer's signal handler",
                                  mt_event_name(event));
    }
    return PAPI_OK;
}

int mt_papi_start_timer(mt_papi_set *set)
{
    mt_papi_sampling *sampling = &set->sampling;
    if (!sampling->watches.count || !sampling->in_software)
        return PAPI_OK;
    MT_PAPI_TRY(need_signal_safe_reads(set));
    mt_papi_stop_timer(set); /* what a fork left */
    mt_papi_rebase_watches(set, NULL);

    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = MT_PAPI_SIGNAL,
                             .sigev_value.sival_int = set->handle};
    event._sigev_un._tid = mt_process_thread_id();
    /* The thread's own counts stand still while it sleeps, and then so may the timer. */
    bool is_own = mt_event_set_options(set->core)->thread_id == mt_process_thread_id();
    if (timer_create(is_own ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &event, &sampling->timer))
        return mt_papi_refuse(PAPI_ESYS, "cannot make a timer: %m");
    sampling->timer_generation = mt_process_generation;
    if (!(sampling->values = calloc(mt_event_set_count(set->core), sizeof *sampling->values))) {
        timer_delete(sampling->timer);
        return mt_papi_fail(PAPI_ENOMEM);
    }
    int ns = mt_papi_timer_ns();
    struct timespec interval = {ns / MT_NS_PER_SECOND, ns % MT_NS_PER_SECOND};
    timer_settime(sampling->timer, 0, &(struct itimerspec){interval, interval}, NULL);
    return PAPI_OK;
}

void mt_papi_stop_timer(mt_papi_set *set)
{
    mt_papi_sampling *sampling = &set->sampling;
    if (!sampling->values)
        return;
    if (sampling->timer_generation == mt_process_generation) /* a child inherits no timers */
        timer_delete(sampling->timer);
    free(sampling->values);
    sampling->values = NULL;
}

void mt_papi_forget_watch(mt_papi_set *set, const mt_event *event)
{
    mt_papi_watch *watch = watch_of(set, event);
    if (!watch)
        return;
    free(watch->profile.ranges);
    *watch = set->sampling.watches.rows[--set->sampling.watches.count];
}

void mt_papi_forget_watches(mt_papi_set *set)
{
    mt_papi_stop_timer(set);
    for (size_t i = 0; i < set->sampling.watches.count; i++)
        free(set->sampling.watches.rows[i].profile.ranges);
    free(set->sampling.watches.rows);
    set->sampling = (mt_papi_sampling){0};
}

static int set_period(mt_papi_set *set, const mt_event *event, int period)
{
    mt_status status = mt_event_set_sample(set->core, event, (uint64_t)period);
    if (status == MT_ERR_UNAVAILABLE)
        return mt_papi_refuse(PAPI_EINVAL, "%s; force overflows in software", mt_error_text());
    return mt_papi_result(status);
}

static int end_watch(mt_papi_set *set, const mt_event *event)
{
    if (!watch_of(set, event))
        return mt_papi_refuse(PAPI_EINVAL, "%s has no threshold", mt_event_name(event));
    if (!set->sampling.in_software)
        MT_PAPI_TRY(set_period(set, event, 0));
    mt_papi_forget_watch(set, event);
    return PAPI_OK;
}

static int begin_watch(mt_papi_set *set, mt_papi_watch wanted, bool in_software)
{
    mt_papi_sampling *sampling = &set->sampling;
    if (sampling->watches.count && sampling->in_software != in_software)
        return mt_papi_refuse(PAPI_ECNFLCT, "a set's overflows are all in hardware or all in "
                                            "software");
    MT_PAPI_TRY(catch_signal());
    size_t count = sampling->watches.count;
    mt_papi_watch *watch = watch_of(set, wanted.event);
    if (!watch && !(watch = mt_array_push(&sampling->watches)))
        return mt_papi_fail(PAPI_ENOMEM);
    int result = in_software ? PAPI_OK : set_period(set, wanted.event, (int)wanted.threshold);
    if (result != PAPI_OK) {
        sampling->watches.count = count;
        return result;
    }
    if (sampling->watches.count == count)
        free(watch->profile.ranges);
    *watch = wanted;
    sampling->in_software = in_software;
    return PAPI_OK;
}

int mt_papi_watch_event(mt_papi_set *set, int code, int threshold, bool in_software,
                        mt_papi_profile profile)
{
    MT_PAPI_TRY(mt_papi_take(set));
    const mt_event *event;
    MT_PAPI_TRY(mt_papi_event(code, &event));
    int index = mt_event_set_index(set->core, event);
    if (index < 0)
        return mt_papi_refuse(PAPI_ENOEVNT, "%s is not in the event set", mt_event_name(event));
    if (threshold < 0)
        return mt_papi_refuse(PAPI_EINVAL, "a threshold cannot be %d", threshold);
    if (threshold == 0)
        return end_watch(set, event);
    if (index >= VECTOR_BITS)
        return mt_papi_refuse(PAPI_ECOUNT, "only a set's first %d events can overflow",
                              VECTOR_BITS);
    const mt_counter *counter = mt_event_counter(event);
    in_software |= !mt_components[mt_papi_component_of(event)]->sampled_index ||
                   (counter && counter->flags & MT_COUNTER_NODE);
    return begin_watch(set, (mt_papi_watch){event, threshold, threshold, profile}, in_software);
}

int PAPI_overflow(int handle, int code, int threshold, int flags, PAPI_overflow_handler_t handler)
{
    MT_PAPI_BOUND_SET(set, handle);
    MT_PAPI_TRY(mt_papi_need_stopped(set));
    if (threshold > 0)
        MT_PAPI_NEED(handler);
    MT_PAPI_TRY(mt_papi_watch_event(set, code, threshold, flags & PAPI_OVERFLOW_FORCE_SW,
                                    (mt_papi_profile){0}));
    if (threshold > 0)
        set->sampling.handler = handler;
    return PAPI_OK;
}

/* Bit N of a vector stands for the set's Nth event. */
int PAPI_get_overflow_event_index(int handle, long long vector, int *positions, int *count)
{
    MT_PAPI_NEED(positions);
    MT_PAPI_NEED(count);
    if (!vector || *count < 1)
        return mt_papi_refuse(PAPI_EINVAL, "the vector is empty, or the array has no room");
    MT_PAPI_SET(set, handle);
    size_t size = mt_event_set_count(set->core);
    if (!size)
        return mt_papi_refuse(PAPI_EINVAL, "the event set is empty");
    int found = 0;
    for (size_t i = 0; i < size && i < VECTOR_BITS && found < *count; i++)
        if ((uint64_t)vector >> i & 1)
            positions[found++] = (int)i;
    *count = found;
    return PAPI_OK;
}
