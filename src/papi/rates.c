/* PAPI_ipc and its kin. Each thread has one event set for them, made by its first call. */
#include <papi.h>
#include <pthread.h>

#include "core/event_set.h"
#include "papi/events.h"

enum { MAX_EVENTS = 3, NO_EVENT = 0 };

typedef struct {
    int needed[2];
    int optional;
} rate_events;

/* What has passed since the call before. The counts are in the order of rate_events. */
typedef struct {
    long long real_ns, cpu_ns;
    long long counts[MAX_EVENTS];
} interval;

static _Thread_local struct {
    mt_event_set *set;
    rate_events events;
    int positions[MAX_EVENTS]; /* in the set, or -1 */
    interval last;             /* since the start */
} rates;

static pthread_key_t thread_key;

static void stop(void *unused)
{
    (void)unused;
    if (rates.set)
        mt_event_set_destroy(rates.set);
    rates.set = NULL;
}

static void create_key(void)
{
    pthread_key_create(&thread_key, stop);
}

static mt_status add(int code, int *position)
{
    const mt_event *event;
    *position = -1;
    if (code == NO_EVENT)
        return MT_OK;
    if (mt_papi_event(code, &event) != PAPI_OK)
        return MT_ERR_NOT_FOUND;
    if (mt_event_set_index(rates.set, event) < 0)
        MT_TRY(mt_event_set_add(rates.set, event));
    *position = mt_event_set_index(rates.set, event);
    return MT_OK;
}

static mt_status start(rate_events events)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    pthread_setspecific(thread_key, &rates);
    if (!PAPI_is_initialized())
        PAPI_library_init(PAPI_VER_CURRENT);

    MT_TRY(mt_event_set_create(&rates.set));
    mt_group_options options = *mt_event_set_options(rates.set);
    options.is_programs_own = true;
    MT_TRY(mt_event_set_configure(rates.set, &options));
    rates.events = events;
    MT_TRY(add(events.needed[0], &rates.positions[0]));
    MT_TRY(add(events.needed[1], &rates.positions[1]));
    add(events.optional, &rates.positions[2]);
    rates.last = (interval){.real_ns = PAPI_get_real_nsec(), .cpu_ns = PAPI_get_virt_nsec()};
    return mt_event_set_start(rates.set);
}

static bool is_counting(rate_events events)
{
    return rates.set && mt_event_set_is_running(rates.set) &&
           events.needed[0] == rates.events.needed[0] &&
           events.needed[1] == rates.events.needed[1] && events.optional == rates.events.optional;
}

/* A first call, or one for other events than the last, starts anew and gives zeros. */
static mt_status advance(rate_events events, interval *passed)
{
    *passed = (interval){0};
    if (!is_counting(events)) {
        stop(NULL);
        mt_status status = start(events);
        if (status != MT_OK)
            stop(NULL);
        return status;
    }
    int64_t values[MAX_EVENTS];
    MT_TRY(mt_event_set_read(rates.set, values));
    interval now = {.real_ns = PAPI_get_real_nsec(), .cpu_ns = PAPI_get_virt_nsec()};
    passed->real_ns = now.real_ns - rates.last.real_ns;
    passed->cpu_ns = now.cpu_ns - rates.last.cpu_ns;
    for (int i = 0; i < MAX_EVENTS; i++) {
        now.counts[i] = rates.positions[i] < 0 ? 0 : values[rates.positions[i]];
        if (now.counts[i] > rates.last.counts[i]) /* a scaled count may fall */
            passed->counts[i] = now.counts[i] - rates.last.counts[i];
    }
    rates.last = now;
    return MT_OK;
}

static float ratio(long long part, double whole)
{
    return whole > 0 ? (float)((double)part / whole) : 0;
}

static int refuse_null(void)
{
    return mt_papi_refuse(PAPI_EINVAL, "a pointer for a result is NULL");
}

/* The rate is per cycle if there is a second event, else per microsecond of CPU time. */
static int measure(rate_events events, float *real_seconds, float *cpu_seconds, long long *count,
                   float *rate, interval *passed)
{
    if (!real_seconds || !cpu_seconds || !count || !rate)
        return refuse_null();
    mt_status status = advance(events, passed);
    if (status != MT_OK)
        return mt_papi_result(status);
    *real_seconds = ratio(passed->real_ns, 1e9);
    *cpu_seconds = ratio(passed->cpu_ns, 1e9);
    *count = passed->counts[0];
    *rate = ratio(*count, events.needed[1] != NO_EVENT ? (double)passed->counts[1]
                                                       : (double)passed->cpu_ns / 1e3);
    return PAPI_OK;
}

int PAPI_ipc(float *real_seconds, float *cpu_seconds, long long *instructions, float *per_cycle)
{
    rate_events events = {{PAPI_TOT_INS, PAPI_TOT_CYC}, NO_EVENT};
    return measure(events, real_seconds, cpu_seconds, instructions, per_cycle, &(interval){0});
}

int PAPI_epc(int event, float *real_seconds, float *cpu_seconds, long long *reference_cycles,
             long long *core_cycles, long long *events, float *per_cycle)
{
    if (!reference_cycles || !core_cycles)
        return refuse_null();
    interval passed = {0};
    rate_events chosen = {{event ? event : PAPI_TOT_INS, PAPI_TOT_CYC}, PAPI_REF_CYC};
    int result = measure(chosen, real_seconds, cpu_seconds, events, per_cycle, &passed);
    *core_cycles = passed.counts[1];
    *reference_cycles = passed.counts[2];
    return result;
}

int PAPI_flips_rate(int event, float *real_seconds, float *cpu_seconds, long long *instructions,
                    float *millions_per_second)
{
    if (event != PAPI_FP_INS && event != PAPI_VEC_SP && event != PAPI_VEC_DP)
        return mt_papi_refuse(PAPI_ENOEVNT,
                              "PAPI_flips_rate takes PAPI_FP_INS, PAPI_VEC_SP or PAPI_VEC_DP");
    return measure((rate_events){.needed = {event}}, real_seconds, cpu_seconds, instructions,
                   millions_per_second, &(interval){0});
}

int PAPI_flops_rate(int event, float *real_seconds, float *cpu_seconds, long long *operations,
                    float *millions_per_second)
{
    if (event != PAPI_FP_OPS && event != PAPI_SP_OPS && event != PAPI_DP_OPS)
        return mt_papi_refuse(PAPI_ENOEVNT,
                              "PAPI_flops_rate takes PAPI_FP_OPS, PAPI_SP_OPS or PAPI_DP_OPS");
    return measure((rate_events){.needed = {event}}, real_seconds, cpu_seconds, operations,
                   millions_per_second, &(interval){0});
}

int PAPI_rate_stop(void)
{
    if (!rates.set)
        return mt_papi_refuse(PAPI_ENOEVNT, "this thread counts no rate");
    stop(NULL);
    return PAPI_OK;
}
