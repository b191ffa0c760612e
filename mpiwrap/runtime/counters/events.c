#include "runtime/counters/events.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "core/user_events/file.h"
#include "runtime/counters/usage.h"
#include "runtime/node/node.h"
#include "runtime/own_thread.h"
#include "runtime/spool/define.h"
#include "runtime/state.h"

#define TASK_CLOCK "perf::TASK-CLOCK"
#define PAGE_FAULTS "perf::PAGE-FAULTS"

/* The threads' sets take at most a quarter of the descriptors, and none of the last half. */
enum { DESCRIPTOR_SHARE = 4 };

mt_thread_event mt_thread_events[MT_MAX_THREAD_EVENTS];
size_t mt_thread_event_count;

static const char *const default_events[] = {"PAPI_TOT_CYC", "PAPI_TOT_INS", TASK_CLOCK,
                                             PAGE_FAULTS};
static size_t descriptors_per_set;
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

static void *make_room(void *unused)
{
    mt_descriptors_make_room();
    return unused;
}

static void in_background(void *(*run)(void *))
{
    pthread_t thread;
    if (mt_thread_create_hidden(&thread, run) == 0)
        pthread_detach(thread);
}

void mt_thread_events_warm_up(void)
{
    if (mt_process_has_other_threads())
        in_background(make_room);
    else
        mt_descriptors_make_room();
    in_background(open_first_event);
}

static bool is_named(const mt_event *event, const char *name)
{
    const mt_event *named;
    return mt_event_find(name, &named) == MT_OK && named == event;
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
        mt_thread_events[mt_thread_event_count++] =
            (mt_thread_event){event, id, is_named(event, TASK_CLOCK), is_named(event, PAGE_FAULTS)};
        descriptors_per_set += formula->count;
    } else if (requested) {
        mt_warn("cannot count %s: %s; see 'mpitally events'", row.name, row.absent);
    }
    free(reason);
}

static void choose_requested(mt_event_set *trial, const char *name)
{
    const mt_event_group *group = mt_event_group_find(name);
    const char *names[MT_EVENT_GROUP_SIZE + 1] = {name};
    if (!group || mt_event_group_resolve(group, trial, names) == MT_OK) {
        for (const char *const *each = names; *each; each++)
            choose(trial, *each, true);
        return;
    }
    char *reason = strdup(mt_error_text());
    mt_event_row row = {group->name, "", reason ? reason : "out of memory", MT_EVENT_REQUESTED};
    mt_define_event(&row);
    mt_warn("cannot count %s: %s; see 'mpitally events'", row.name, row.absent);
    free(reason);
}

/* Requested events come first, so that the defaults do not take their hardware counters. */
void mt_thread_events_choose(void)
{
    mt_event_set *trial;
    if (mt_settings.event_count)
        mt_user_events_load(mt_warn);
    if (mt_event_set_create(&trial) != MT_OK)
        return;
    for (int i = 0; i < mt_settings.event_count; i++)
        if (!mt_node_takes(mt_settings.events[i]))
            choose_requested(trial, mt_settings.events[i]);
    for (size_t i = 0; i < MT_COUNT(default_events); i++)
        choose(trial, default_events[i], false);
    if (!mt_thread_event_count)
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

static mt_status fill_and_start(mt_event_set *set, pid_t os_id)
{
    if (os_id != mt_own_thread_id())
        MT_TRY(mt_event_set_attach(set, os_id));
    for (size_t i = 0; i < mt_thread_event_count; i++)
        MT_TRY(mt_event_set_add(set, mt_thread_events[i].event));
    return mt_event_set_start(set);
}

mt_status mt_thread_events_start(pid_t os_id, mt_event_set **set)
{
    mt_event_set *made;
    MT_TRY(check_descriptors());
    MT_TRY(mt_event_set_create(&made));
    open_sets++;
    mt_status status = fill_and_start(made, os_id);
    if (status == MT_OK)
        *set = made;
    else
        mt_thread_events_stop(made);
    return status;
}

void mt_thread_events_stop(mt_event_set *set)
{
    mt_event_set_destroy(set);
    open_sets--;
}
