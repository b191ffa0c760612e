#include "runtime/lifecycle.h"

#include <sched.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/launcher.h"
#include "runtime/calls/frames.h"
#include "runtime/calls/pause.h"
#include "runtime/calls/sites.h"
#include "runtime/calls/slow_call.h"
#include "runtime/node/node.h"
#include "runtime/probes/probes.h"
#include "runtime/run/directory.h"
#include "runtime/run/identity.h"
#include "runtime/section.h"
#include "runtime/spool/define.h"
#include "runtime/spool/file.h"
#include "runtime/spool/stream.h"
#include "runtime/stacks/pauses.h"
#include "runtime/stacks/sampler.h"
#include "runtime/state.h"
#include "runtime/storage.h"
#include "runtime/threads/list.h"
#include "runtime/threads/own.h"
#include "runtime/unwind/unwind.h"

static mt_anchor first;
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

static uint64_t measure_clock_reading(void)
{
    enum { READINGS = 64 };
    uint64_t least = UINT64_MAX;
    for (int try = 0; try < 4; try++) {
        uint64_t before = mt_now(), after = before;
        for (int i = 0; i < READINGS; i++)
            after = mt_now();
        least = after - before < least ? after - before : least;
    }
    return least / READINGS;
}

static void define_info(const char *const *texts)
{
    mt_define(MT_CHUNK_INFO, &(mt_definition){0}, texts);
}

static mt_status open_storage(const mt_world *world)
{
    /* Two readings of the clock are most of what a call costs, and half as much comes on top. */
    mt_spool_header header = {.rank = world->rank,
                              .world_size = world->size,
                              .pid = getpid(),
                              .first = first,
                              .interval_ns = mt_settings.interval_ns,
                              .profile_mode = mt_settings.profile,
                              .start_cpu = sched_getcpu(),
                              .call_cost_ticks = 3 * mt_clock_reading_ticks};
    mt_status status;
    do {
        MT_TRY(mt_directory_open(world));
        status = mt_storage_open(&header, mt_directory_job_id());
    } while (status == MT_ERR_CONFLICT);
    return status;
}

static mt_status open_spool(const mt_world *world)
{
    if (world->size > MT_MAX_WORLD_SIZE)
        return mt_fail(MT_ERR_LIMIT, "a job has at most %d ranks", MT_MAX_WORLD_SIZE);
    MT_TRY(open_storage(world));
    mt_state = MT_STATE_STARTING;
    mt_identity_describe(world, define_info);
    mt_spool_lock();
    mt_status status = mt_define_start();
    if (status == MT_OK)
        status = mt_streams_start();
    mt_spool_unlock();
    if (status != MT_OK) {
        mt_state = MT_STATE_OFF;
        mt_storage_discard();
    }
    return status;
}

static void start_node_counters(mt_call *call)
{
    static const char *events[MT_MAX_REQUESTED_EVENTS];
    mt_node_options options = {mt_settings.interval_ns, events, 0};
    for (int i = 0; i < mt_settings.event_count; i++)
        if (mt_node_takes(mt_settings.events[i]))
            events[options.event_count++] = mt_settings.events[i];
    mt_node_start(call, &options);
}

static void take_first_reading(mt_call *call, mt_thread *thread)
{
    mt_thread_sample(call, thread, MT_BOUNDARY_NONE);
}

/* Threads that have come while MPI started, and not through pthread_create, are MPI's too. */
static void start_threads(mt_call *call)
{
    mt_thread_list_lock();
    mt_thread_list_survey(NULL, MT_THREAD_MPI);
    mt_thread_list_start(call->thread);
    mt_thread_list_each(call, take_first_reading);
    mt_counters_mark_start();
    mt_thread_list_unlock();
}

static mt_status start_recording(const mt_world *world, const char *function, const void *address)
{
    mt_anchor returned = mt_clock_anchor();
    mt_ticks_per_ns = 1 / mt_clock_ns_per_tick(&first, &returned);
    mt_clock_reading_ticks = measure_clock_reading();
    mt_thread_multiple = world->thread_multiple;
    MT_TRY(open_spool(world));
    mt_call *call = mt_thread_become_caller();
    if (!call)
        return mt_fail_memory();
    mt_call_record_first(call, function, address, returned.ticks - first.ticks);
    mt_options_load(&mt_settings, complain);
    mt_thread_events_choose();
    start_node_counters(call);
    mt_probes_start();
    mt_sampler_prepare();
    start_threads(call);
    mt_sampler_start();

    preemptions_at_start = count_preemptions();
    mt_spool_lock();
    mt_checked_set(&mt_header->start, mt_now());
    mt_spool_beat();
    mt_spool_unlock();
    return MT_OK;
}

bool mt_runtime_start(const mt_world *world, const char *function, const void *address)
{
    if (mt_state != MT_STATE_PREPARED)
        return false;
    mt_section_enter();
    bool started = start_recording(world, function, address) == MT_OK;
    mt_thread_set_initializing(false);
    mt_state = started ? MT_STATE_RECORDING : MT_STATE_OFF;
    if (started)
        mt_slow_path_flags &= ~(uintptr_t)MT_SLOW_ENDED;
    else
        mt_warn("cannot write a trace in %s: %s; the job runs on, unrecorded", mt_directory_path(),
                mt_error_text());
    mt_section_leave(NULL);
    return started;
}

void mt_runtime_pause(bool paused)
{
    if (!mt_pause_set(paused))
        return;
    mt_pauses_note_switch();
    if (!paused)
        mt_call_restart();
}

/* A signal handler may have caught the thread's own recorder between two stores. */
static void take_last_readings(mt_call *own)
{
    mt_thread_list_lock();
    mt_call *call = own->frame && !own->adoptable ? mt_stream_borrow(own->thread->id) : own;
    if (call)
        mt_thread_list_retire(call);
    mt_thread_list_unlock();
    if (!call)
        return;
    mt_section_enter();
    mt_node_stop(call);
    if (call != own)
        mt_stream_return(call);
    mt_section_leave(NULL);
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
        mt_checked_set(&mt_header->end_cpu, (uint64_t)sched_getcpu() + 1);
        mt_checked_set(&mt_header->preemptions,
                       (uint64_t)(count_preemptions() - preemptions_at_start) + 1);
    }
    mt_checked_set(&mt_header->end, mt_now());
    if (!call)
        return;
    mt_section_enter();
    mt_sampler_stop();
    mt_probes_stop();
    mt_section_leave(NULL);
    take_last_readings(call);
}

static void seal(mt_ending ending)
{
    if (mt_state != MT_STATE_ENDING)
        return;
    mt_slow_path_flags |= MT_SLOW_ENDED;
    if (mt_section_is_open()) {
        mt_state = MT_STATE_SEALED;
        mt_checked_set(&mt_header->ending,
                       ending == MT_ENDING_FINALIZED ? MT_ENDING_EXITED : ending);
        return;
    }
    mt_thread_list_lock();
    mt_thread_list_stop_counting();
    if (ending == MT_ENDING_FINALIZED)
        mt_streams_finish();
    mt_spool_lock();
    if (mt_state == MT_STATE_ENDING)
        mt_spool_seal(ending);
    mt_state = MT_STATE_SEALED;
    mt_spool_unlock();
    mt_thread_list_unlock();
}

void mt_runtime_finalizing(void)
{
    end_wall_time();
    if (mt_state == MT_STATE_ENDING)
        mt_call_restart();
}

void mt_runtime_finalized(void)
{
    bool was_ending = mt_state == MT_STATE_ENDING;
    seal(MT_ENDING_FINALIZED);
    if (was_ending && !mt_section_is_open())
        mt_storage_finalized();
}

/* Handlers of signals often end the program so. Where one may have interrupted malloc, an open
 * section keeps the runtime from allocating. */
static void end_early(mt_ending ending, uint32_t status)
{
    bool may_allocate = !mt_frames_interrupt_allocator();
    if (!may_allocate)
        mt_section_enter();
    end_wall_time();
    mt_checked_set(&mt_header->exit_status, status);
    seal(ending);
    if (!may_allocate)
        mt_section_leave(NULL);
}

void mt_runtime_aborting(int code)
{
    if (mt_state != MT_STATE_RECORDING && mt_state != MT_STATE_ENDING)
        return;
    end_early(MT_ENDING_ABORTED, (uint32_t)code);
    mt_storage_aborting();
}

const char *mt_runtime_directory(void)
{
    return mt_state_has_spool() ? mt_directory_path() : NULL;
}

/* A rank that did not finalize is not packed here: its job is waiting to be ended. */
static void at_exit(int status)
{
    if (mt_state < MT_STATE_RECORDING || mt_state > MT_STATE_SEALED || mt_header->pid != getpid())
        return;
    if (mt_state != MT_STATE_SEALED)
        end_early(MT_ENDING_EXITED, (uint32_t)status & 0xff);
    if (mt_checked_get(&mt_header->ending) != MT_ENDING_ABORTED && !mt_section_is_open())
        mt_storage_exit(status);
}

static void in_forked_child(void)
{
    mt_slow_path_flags |= MT_SLOW_ENDED;
    if (mt_state != MT_STATE_IDLE)
        mt_state = MT_STATE_FORKED;
    mt_threads_forget();
}

static void modules_changed(void)
{
    mt_sites_forget_unloaded();
    if (mt_state != MT_STATE_RECORDING || mt_section_is_open() || !mt_settings.sample_period_ns)
        return;
    mt_sampler_catch_up();
    mt_section_enter();
    mt_unwind_forget_unloaded();
    mt_section_leave(NULL);
}

void mt_runtime_prepare(void)
{
    if (mt_state != MT_STATE_IDLE)
        return;
    static const mt_process_hooks hooks = {.exiting = at_exit,
                                           .start_thread = mt_thread_start,
                                           .begin_region = mt_region_begin,
                                           .end_region = mt_region_end,
                                           .modules_changed = modules_changed};
    mt_clock_init();
    mt_thread_list_lock();
    mt_process_attach(&hooks);
    mt_thread_list_survey(NULL, MT_THREAD_WORKER);
    mt_thread_list_unlock();

    mt_section_enter();
    pthread_atfork(NULL, NULL, in_forked_child);
    mt_options_load(&mt_settings, keep_quiet); /* until the ranks can agree on who speaks */
    mt_directory_prepare(mt_settings.output);
    mt_thread_events_warm_up();
    mt_thread_set_initializing(true);
    first = mt_clock_anchor();
    mt_first_ticks = first.ticks;
    mt_state = MT_STATE_PREPARED;
    mt_section_leave(NULL);
}
