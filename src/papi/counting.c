/* Starting, reading and stopping event sets. */
#include "components/process.h"
#include "papi/overflow.h"

/* int64_t is `long`, so the two pointer types differ, though only in name. */
_Static_assert(sizeof(long long) == sizeof(int64_t), "the core fills PAPI's arrays directly");

/* For each component, one more than the handle of the set that this thread started last. */
static _Thread_local int last_started[MT_PAPI_MAX_COMPONENTS];

static bool counts_own_thread(const mt_papi_set *set)
{
    return !set->settings.attached_thread && set->settings.attached_cpu == MT_EVERY_CPU;
}

static int need_only_runner(const mt_papi_set *set)
{
    const mt_papi_set *last = mt_papi_set_at(last_started[set->component] - 1);
    if (last && last->starter == mt_process_thread_id() && last->component == set->component &&
        counts_own_thread(last))
        return mt_papi_refuse(PAPI_EISRUN, "this thread is running event set %d of that component",
                              last->handle);
    return PAPI_OK;
}

/* An overflow's handler may use the set, so it has to wait while the set is between two states. */
static bool defer_overflows(const mt_papi_set *set, sigset_t *before)
{
    if (!set->sampling.watches.count)
        return false;
    sigset_t overflow;
    sigemptyset(&overflow);
    sigaddset(&overflow, MT_PAPI_SIGNAL);
    return pthread_sigmask(SIG_BLOCK, &overflow, before) == 0;
}

static void allow_overflows(bool were_deferred, const sigset_t *before)
{
    if (were_deferred)
        pthread_sigmask(SIG_SETMASK, before, NULL);
}

int PAPI_start(int handle)
{
    MT_PAPI_BOUND_SET(set, handle);
    MT_PAPI_TRY(mt_papi_take(set));
    if (counts_own_thread(set)) {
        MT_PAPI_TRY(need_only_runner(set));
        last_started[set->component] = handle + 1;
    }
    if (!mt_event_set_count(set->core))
        return mt_papi_refuse(PAPI_EINVAL, "the event set is empty");
    MT_PAPI_TRY(mt_papi_start_timer(set));
    sigset_t mask;
    bool deferred = defer_overflows(set, &mask);
    mt_status status = mt_event_set_start(set->core);
    if (status == MT_OK)
        set->starter = set->opener;
    else
        mt_papi_stop_timer(set);
    allow_overflows(deferred, &mask);
    return mt_papi_result(status);
}

int PAPI_stop(int handle, long long *values)
{
    MT_PAPI_BOUND_SET(set, handle);
    sigset_t mask;
    bool deferred = defer_overflows(set, &mask);
    mt_status status = mt_event_set_stop(set->core, (int64_t *)values);
    mt_papi_stop_timer(set);
    allow_overflows(deferred, &mask);
    if (!set->core || !mt_event_set_is_running(set->core)) /* a last overflow may restart it */
        set->starter = 0;
    return mt_papi_result(status);
}

static int read_undisturbed(mt_papi_set *set, long long *values)
{
    sigset_t mask;
    bool deferred = defer_overflows(set, &mask);
    mt_status status = mt_event_set_read(set->core, (int64_t *)values);
    allow_overflows(deferred, &mask);
    return mt_papi_result(status);
}

int PAPI_read(int handle, long long *values)
{
    MT_PAPI_BOUND_SET(set, handle);
    MT_PAPI_NEED(values);
    if (set->sampling.values) /* the timer reads too, and only perf_event's reading may nest */
        return read_undisturbed(set, values);
    return mt_papi_result(mt_event_set_read(set->core, (int64_t *)values));
}

int PAPI_read_ts(int handle, long long *values, long long *real_cycles)
{
    MT_PAPI_NEED(real_cycles);
    MT_PAPI_TRY(PAPI_read(handle, values));
    *real_cycles = PAPI_get_real_cyc();
    return PAPI_OK;
}

static int restart(mt_papi_set *set, long long *sums)
{
    sigset_t mask;
    bool deferred = defer_overflows(set, &mask);
    mt_status status = set->sampling.values ? mt_papi_accumulate_watched(set, sums)
                                            : mt_event_set_accumulate(set->core, (int64_t *)sums);
    allow_overflows(deferred, &mask);
    return mt_papi_result(status);
}

int PAPI_accum(int handle, long long *values)
{
    MT_PAPI_BOUND_SET(set, handle);
    MT_PAPI_NEED(values);
    return restart(set, values);
}

int PAPI_reset(int handle)
{
    MT_PAPI_BOUND_SET(set, handle);
    return restart(set, NULL);
}

int PAPI_write(int handle, long long *values)
{
    MT_PAPI_BOUND_SET(set, handle);
    MT_PAPI_NEED(values);
    sigset_t mask;
    bool deferred = defer_overflows(set, &mask);
    mt_status status = mt_event_set_write(set->core, (const int64_t *)values);
    mt_papi_rebase_watches(set, values);
    allow_overflows(deferred, &mask);
    return mt_papi_result(status);
}
