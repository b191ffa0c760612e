#include "runtime/lifecycle.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/counters/counters.h"
#include "runtime/exit_pack.h"
#include "runtime/node/node.h"
#include "runtime/run/directory.h"
#include "runtime/run/identity.h"
#include "runtime/section.h"
#include "runtime/spool/define.h"
#include "runtime/spool/file.h"
#include "runtime/spool/heartbeat.h"
#include "runtime/spool/stream.h"
#include "runtime/state.h"
#include "runtime/threads/regions.h"
#include "runtime/threads/slow_call.h"

_Atomic mt_process_state mt_state;
mt_options mt_settings;
bool mt_thread_multiple;
double mt_ticks_per_ns;

static mt_anchor first;
static char job_id[MT_JOB_ID_SIZE];
static long preemptions_at_start;

static void keep_quiet(mt_status status, const char *text)
{
    (void)status;
    (void)text;
}

static void complain(mt_status status, const char *text)
{
    mt_warn("%s%s", text, status == MT_ERR_NOT_FOUND ? "" : "; the default is used");
}

static long count_preemptions(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nivcsw : 0;
}

/* Two readings of the clock are most of what a call costs, and about half as much comes on top. */
static uint64_t estimate_call_cost(void)
{
    enum { READINGS = 64 };
    uint64_t least = UINT64_MAX;
    for (int try = 0; try < 4; try++) {
        uint64_t before = mt_now(), after = before;
        for (int i = 0; i < READINGS; i++)
            after = mt_now();
        least = after - before < least ? after - before : least;
    }
    return 3 * least / READINGS;
}

static mt_status open_spool(const mt_world *world)
{
    if (world->size > MT_MAX_WORLD_SIZE)
        return mt_fail(MT_ERR_LIMIT, "a job has at most %d ranks", MT_MAX_WORLD_SIZE);
    if (world->size == 1 && !*job_id)
        snprintf(job_id, sizeof job_id, "process-%d", getpid());
    MT_TRY(mt_directory_claim(world, job_id));
    char path[PATH_MAX];
    mt_rank_path(world->rank, ".spool", path, sizeof path);
    MT_TRY(mt_spool_create(path, &(mt_spool_header){.rank = world->rank,
                                                    .world_size = world->size,
                                                    .pid = getpid(),
                                                    .first = first,
                                                    .interval_ns = mt_settings.interval_ns,
                                                    .profile_mode = mt_settings.profile,
                                                    .start_cpu = sched_getcpu(),
                                                    .call_cost_ticks = estimate_call_cost()}));
    mt_state = MT_STATE_STARTING;
    mt_identity_define(world, job_id);
    mt_spool_lock();
    mt_status status = mt_define_start();
    if (status == MT_OK)
        status = mt_streams_start();
    if (status != MT_OK) {
        mt_state = MT_STATE_OFF;
        mt_spool_discard();
    }
    mt_spool_unlock();
    return status;
}

static void start_node_counters(mt_call *call)
{
    const char *events[MT_MAX_REQUESTED_EVENTS];
    char run_key[PATH_MAX + MT_JOB_ID_SIZE];
    snprintf(run_key, sizeof run_key, "%s %s", job_id, mt_directory_path());
    mt_node_options options = {run_key, mt_settings.interval_ns, events, 0};
    for (int i = 0; i < mt_settings.event_count; i++)
        if (mt_node_takes(mt_settings.events[i]))
            events[options.event_count++] = mt_settings.events[i];
    mt_node_start(call, &options);
}

static void take_first_reading(mt_call *call, mt_thread *thread, void *context)
{
    (void)context;
    mt_counters_read(call, thread, MT_BOUNDARY_NONE);
}

static mt_status start_recording(const mt_world *world, const char *function, const void *address)
{
    mt_anchor returned = mt_clock_anchor();
    mt_ticks_per_ns = 1 / mt_clock_ns_per_tick(&first, &returned);
    mt_thread_multiple = world->thread_multiple;
    MT_TRY(open_spool(world));
    mt_call *call = mt_thread_become_caller();
    if (!call)
        return mt_fail_memory();
    mt_call_record_first(call, function, address, returned.ticks - first.ticks);
    mt_options_load(&mt_settings, complain);
    if (mt_header->unsaved & MT_UNSAVED_UNMAPPED)
        mt_note(
            "the file system has no shared mappings, so a kill would lose up to a second of calls");
    mt_counters_choose();
    start_node_counters(call);
    mt_heartbeat_start();
    mt_threads_start();
    mt_threads_each(call, take_first_reading);

    preemptions_at_start = count_preemptions();
    mt_spool_lock();
    mt_publish(&mt_header->start, mt_now());
    mt_spool_beat();
    mt_spool_unlock();
    return MT_OK;
}

bool mt_runtime_start(const mt_world *world, const char *function, const void *address)
{
    if (mt_state != MT_STATE_PREPARED)
        return false;
    bool started = start_recording(world, function, address) == MT_OK;
    mt_thread_set_initializing(false);
    mt_state = started ? MT_STATE_RECORDING : MT_STATE_OFF;
    if (started)
        mt_slow_path_flags &= ~(unsigned)MT_SLOW_CLOSED;
    else
        mt_warn("cannot write a trace in %s: %s; the job runs on, unrecorded", mt_directory_path(),
                mt_error_text());
    return started;
}

/* In a signal handler that has interrupted the runtime, only the time is noted. */
static void end_wall_time(void)
{
    if (mt_state != MT_STATE_RECORDING)
        return;
    bool may_lock = !mt_section_is_open();
    mt_call *call = !may_lock ? NULL : mt_own_call ? mt_own_call : mt_thread_become_caller();
    mt_runtime_pause(false);
    mt_process_state expected = MT_STATE_RECORDING;
    if (!atomic_compare_exchange_strong(&mt_state, &expected, MT_STATE_ENDING))
        return;
    if (call && call->thread->id == 0) {
        mt_header->end_cpu = sched_getcpu();
        mt_header->preemptions = count_preemptions() - preemptions_at_start;
    }
    mt_publish(&mt_header->end, mt_now());
    if (call) {
        mt_threads_each(call, mt_thread_retire);
        mt_section_enter();
        mt_node_stop(call);
        mt_section_leave(NULL);
    }
}

static void seal(mt_ending ending)
{
    if (mt_state != MT_STATE_ENDING)
        return;
    mt_slow_path_flags |= MT_SLOW_CLOSED;
    if (mt_section_is_open()) {
        mt_state = MT_STATE_SEALED;
        mt_header->ending = ending == MT_ENDING_FINALIZED ? MT_ENDING_EXITED : ending;
        return;
    }
    mt_threads_hold(true);
    if (ending == MT_ENDING_FINALIZED)
        mt_streams_finish();
    mt_spool_lock();
    if (mt_state == MT_STATE_ENDING)
        mt_spool_seal(ending);
    mt_state = MT_STATE_SEALED;
    mt_spool_unlock();
    mt_threads_hold(false);
}

void mt_runtime_finalizing(void)
{
    end_wall_time();
    if (mt_state == MT_STATE_ENDING)
        mt_call_restart();
}

void mt_runtime_finalized(void)
{
    if (mt_state == MT_STATE_ENDING && !mt_section_is_open())
        mt_heartbeat_stop();
    seal(MT_ENDING_FINALIZED);
}

void mt_runtime_aborting(void)
{
    end_wall_time();
    if (mt_state != MT_STATE_ENDING)
        return;
    seal(MT_ENDING_ABORTED);
    mt_exit_announce();
}

const char *mt_runtime_directory(void)
{
    return mt_state_has_spool() ? mt_directory_path() : NULL;
}

/* A rank that did not finalize is not packed here: its job is waiting to be ended. */
static void at_exit(int status)
{
    (void)status;
    if (mt_state < MT_STATE_RECORDING || mt_state > MT_STATE_SEALED || mt_header->pid != getpid())
        return;
    end_wall_time();
    seal(MT_ENDING_EXITED);
    if (mt_header->ending == MT_ENDING_ABORTED || mt_section_is_open())
        return;
    if (!mt_spool_is_gone() && mt_header->ending == MT_ENDING_FINALIZED)
        mt_exit_pack(mt_header->rank);
    mt_exit_announce();
}

static void in_forked_child(void)
{
    mt_slow_path_flags |= MT_SLOW_CLOSED;
    if (mt_state != MT_STATE_IDLE)
        mt_state = MT_STATE_FORKED;
    mt_threads_forget();
}

void mt_runtime_prepare(void)
{
    if (mt_state != MT_STATE_IDLE)
        return;
    static const mt_process_hooks hooks = {at_exit, mt_thread_start, mt_region_begin,
                                           mt_region_end};
    mt_process_attach(&hooks);
    pthread_atfork(NULL, NULL, in_forked_child);
    mt_thread_own();
    mt_clock_init();
    mt_options_load(&mt_settings, keep_quiet); /* until the ranks can agree on who speaks */
    mt_identity_job(job_id);
    mt_directory_choose(mt_settings.output);
    mt_counters_warm_up();
    mt_thread_set_initializing(true);
    first = mt_clock_anchor();
    mt_first_ticks = first.ticks;
    mt_state = MT_STATE_PREPARED;
}
