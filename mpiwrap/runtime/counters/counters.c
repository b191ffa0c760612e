#include "runtime/counters/counters.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/event_set.h"
#include "runtime/node/node.h"
#include "runtime/own_thread.h"
#include "runtime/spool/define.h"
#include "runtime/spool/readings.h"
#include "runtime/state.h"

/* The threads' sets take at most a quarter of the descriptors, and none of the last half. */
enum { DESCRIPTOR_SHARE = 4 };

typedef struct mt_counters {
    mt_event_set *set;
    uint64_t mpi_ticks, ticks; /* at the last reading */
    int64_t *raw;
    mt_reading totals[];
} mt_counters;

static const char *const default_events[] = {"PAPI_TOT_CYC", "PAPI_TOT_INS", "perf::TASK-CLOCK",
                                             "perf::PAGE-FAULTS"};

static struct {
    const mt_event *event;
    int32_t id;
} chosen[MT_MAX_THREAD_EVENTS];
static size_t chosen_count, descriptors_per_set;
static atomic_size_t open_sets;

/* Only a system call: MPI_Init is changing the environment, which libpfm4 would read. */
static void *open_first_event(void *unused)
{
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attributes,
                                         .config = PERF_COUNT_SW_TASK_CLOCK,
                                         .disabled = 1,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
    int event = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (event >= 0)
        close(event);
    return unused;
}

void mt_counters_warm_up(void)
{
    pthread_t thread;
    if (mt_thread_create_hidden(&thread, open_first_event) == 0)
        pthread_detach(thread);
}

static void choose(mt_event_set *trial, const char *name, bool requested)
{
    static const mt_event *tried[MT_MAX_THREAD_EVENTS];
    static size_t tried_count;
    const mt_event *event = NULL;
    mt_status status = mt_event_find(name, &event);
    for (size_t i = 0; status == MT_OK && i < tried_count; i++)
        if (tried[i] == event)
            return;
    mt_event_row row = {name, "", "", requested ? MT_EVENT_REQUESTED : 0};
    if (status == MT_OK) {
        tried[tried_count++] = event;
        row.name = mt_event_name(event);
        row.unit = mt_event_unit(event);
        status = mt_event_set_add(trial, event);
    }
    char *reason = status == MT_OK ? NULL : strdup(mt_error_text());
    row.absent = status == MT_OK ? "" : reason ? reason : "out of memory";
    int32_t id = mt_define_event(&row);
    const mt_formula *formula;
    if (status == MT_OK && mt_event_formula(event, &formula) == MT_OK) {
        chosen[chosen_count].event = event;
        chosen[chosen_count++].id = id;
        descriptors_per_set += formula->count;
    } else if (requested) {
        mt_warn("cannot count %s: %s; see 'mpitally events'", row.name, row.absent);
    }
    free(reason);
}

/* Requested events come first, so that the defaults do not take their hardware counters. */
void mt_counters_choose(void)
{
    mt_event_set *trial;
    if (mt_event_set_create(&trial) != MT_OK)
        return;
    for (int i = 0; i < mt_settings.event_count; i++)
        if (!mt_node_takes(mt_settings.events[i]))
            choose(trial, mt_settings.events[i], true);
    for (size_t i = 0; i < MT_COUNT(default_events); i++)
        choose(trial, default_events[i], false);
    if (!chosen_count)
        mt_warn("threads have no counters: %s", mt_error_text());
    mt_event_set_destroy(trial);
}

static mt_status check_descriptors(void)
{
    struct rlimit limit;
    int lowest_free = open("/", O_PATH | O_CLOEXEC);
    if (lowest_free >= 0)
        close(lowest_free);
    if (lowest_free < 0 || getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
        (rlim_t)lowest_free > limit.rlim_cur / 2 ||
        (open_sets + 1) * descriptors_per_set > limit.rlim_cur / DESCRIPTOR_SHARE)
        return mt_fail(MT_ERR_LIMIT,
                       "the file descriptors are left to the application; raise 'ulimit -n'");
    return MT_OK;
}

static mt_status start_set(mt_counters *counters, pid_t os_id)
{
    MT_TRY(check_descriptors());
    MT_TRY(mt_event_set_create(&counters->set));
    if (os_id != gettid())
        MT_TRY(mt_event_set_attach(counters->set, os_id));
    for (size_t i = 0; i < chosen_count; i++) {
        MT_TRY(mt_event_set_add(counters->set, chosen[i].event));
        counters->totals[i].event = chosen[i].id;
    }
    counters->ticks = mt_now();
    return mt_event_set_start(counters->set);
}

void mt_counters_open(mt_thread *thread)
{
    if (!chosen_count)
        return;
    mt_counters *counters =
        calloc(1, sizeof *counters + chosen_count * (sizeof(mt_reading) + sizeof(int64_t)));
    mt_status status = counters ? start_set(counters, thread->os_id) : mt_fail_memory();
    if (counters) {
        counters->raw = (int64_t *)(counters->totals + chosen_count);
        thread->counters = counters;
        open_sets++;
    }
    if (status != MT_OK) {
        mt_note("some threads have no counters: %s", mt_error_text());
        mt_counters_close(thread);
    }
}

void mt_counters_close(mt_thread *thread)
{
    if (!thread->counters)
        return;
    if (thread->counters->set)
        mt_event_set_destroy(thread->counters->set);
    free(thread->counters);
    thread->counters = NULL;
    open_sets--;
}

/* The part of the time since the last reading that the thread spent in MPI. */
static double mpi_share(mt_thread *thread, bool whole_call)
{
    mt_counters *counters = thread->counters;
    uint64_t now = mt_now(), ticks = now - counters->ticks;
    uint64_t mpi_now = mt_thread_mpi_ticks(thread), mpi_ticks = mpi_now - counters->mpi_ticks;
    counters->ticks = now;
    counters->mpi_ticks = mpi_now;
    if (whole_call || thread->role == MT_THREAD_MPI)
        return 1;
    return mpi_ticks < ticks ? (double)mpi_ticks / (double)ticks : mpi_ticks > 0;
}

/* Leaves in `steps` what each event has counted since the last reading. */
static size_t update(mt_thread *thread, bool whole_call, mt_reading *steps)
{
    mt_counters *counters = thread->counters;
    int64_t raw[MT_MAX_THREAD_EVENTS];
    if (!counters)
        return 0;
    bool failed = mt_event_set_read(counters->set, raw) != MT_OK;
    double share = mpi_share(thread, whole_call);
    bool exact = whole_call || thread->role == MT_THREAD_MPI || share == 0;
    uint32_t flags = (exact ? 0 : MT_COUNT_ESTIMATED) | (failed ? MT_COUNT_DROPPED : 0) |
                     (mt_event_set_was_scaled(counters->set) ? MT_COUNT_SCALED : 0);
    for (size_t i = 0; i < chosen_count; i++) {
        int64_t step = failed ? 0 : raw[i] - counters->raw[i];
        counters->raw[i] += step;
        steps[i] = (mt_reading){.event = chosen[i].id, .value = thread->paused ? 0 : step};
        counters->totals[i].value += steps[i].value;
        counters->totals[i].in_mpi +=
            share == 1 ? steps[i].value : (int64_t)((double)steps[i].value * share + 0.5);
        counters->totals[i].flags |= flags;
    }
    return chosen_count;
}

size_t mt_counters_update(mt_thread *thread, const mt_reading **totals)
{
    mt_reading steps[MT_MAX_THREAD_EVENTS];
    *totals = thread->counters ? thread->counters->totals : NULL;
    return update(thread, false, steps);
}

void mt_counters_read(mt_call *call, mt_thread *thread, mt_boundary boundary)
{
    mt_counters *counters = thread->counters;
    if (!counters)
        return;
    bool whole_call = boundary == MT_BOUNDARY_EXIT && thread->read_at_start == call->start;
    mt_reading steps[MT_MAX_THREAD_EVENTS];
    size_t count = update(thread, whole_call, steps);
    mt_record_sample(call, thread->id, (int64_t)counters->ticks, boundary, counters->totals, count);
    if (whole_call && mt_settings.interval_ns == 0)
        mt_record_site_counts(call, steps, count);
}
