#include "runtime/threads/own.h"

#include <stdlib.h>

#include "runtime/counters/usage.h"
#include "runtime/passes_on.h"
#include "runtime/section.h"
#include "runtime/spool/stream.h"
#include "runtime/state.h"
#include "runtime/threads/list.h"
#include "runtime/threads/visits.h"

typedef struct {
    void *(*run)(void *);
    void *argument;
    mt_thread_role role;
} launch;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;

static _Thread_local mt_thread *own;
static _Thread_local bool own_is_initializing, own_was_refused, own_has_left;

static void at_thread_exit(void *data)
{
    mt_thread *thread = data;
    if (mt_state == MT_STATE_FORKED || thread != own)
        return;
    mt_thread_list_lock();
    mt_section_take_ticks(); /* the wait for the list is other threads' time, and charged by them */
    mt_call *call = mt_state_has_spool() ? thread->call : NULL;
    if (!call && mt_state_has_spool() && thread->id >= 0 && !thread->retired)
        call = mt_stream_borrow(thread->id);
    own = NULL;
    mt_own_call = NULL;
    own_has_left = true;
    mt_thread_list_remove(call, thread);
    if (call) {
        mt_tool_charge(call, mt_section_take_ticks());
        mt_stream_return(call);
    }
    mt_thread_list_unlock();
}

static void make_exit_key(void)
{
    if (pthread_key_create(&exit_key, at_thread_exit) != 0)
        exit_key = (pthread_key_t)-1; /* which pthread_setspecific refuses */
}

/* Until its end is sure to be heard of, a thread stays a stranger, whom the survey removes. */
static mt_thread *list_own(mt_thread_role role, mt_counting_start start)
{
    mt_thread_list_lock();
    if (start == MT_COUNT_NEW_THREAD)
        mt_section_take_ticks();
    pthread_once(&once, make_exit_key);
    mt_thread *thread = mt_thread_listed(mt_own_thread_id());
    if (thread && start == MT_COUNT_NEW_THREAD)
        mt_thread_set_role(thread, role);
    if (!thread)
        thread = mt_thread_list_add(mt_own_thread_id(), role, start);
    if (thread) {
        thread->is_stranger = pthread_setspecific(exit_key, thread) != 0;
        if (mt_state == MT_STATE_RECORDING)
            thread->uncharged_ticks += mt_section_take_ticks();
    }
    own = thread;
    mt_thread_list_unlock();
    return thread;
}

/* A later destructor of the thread may bring it back, with what it has used already counted. */
mt_thread *mt_thread_own(void)
{
    if (mt_state == MT_STATE_FORKED)
        return NULL;
    return own ? own
               : list_own(MT_THREAD_WORKER,
                          own_has_left ? MT_COUNT_FROM_NOW : MT_COUNT_FOUND_THREAD);
}

mt_call *mt_thread_become_caller(void)
{
    mt_thread *thread = own_was_refused ? NULL : mt_thread_own();
    if (!thread)
        return NULL;
    mt_section_enter();
    mt_thread_list_lock();
    if (thread->role == MT_THREAD_WORKER)
        mt_thread_set_role(thread, MT_THREAD_CALLER);
    own_was_refused = !mt_thread_give_recorder(thread);
    thread->calls_mpi = !own_was_refused;
    mt_own_call = thread->call;
    mt_thread_list_unlock();
    mt_section_leave(mt_own_call);
    return mt_own_call;
}

void mt_thread_set_initializing(bool initializing)
{
    own_is_initializing = initializing;
}

void mt_threads_forget(void)
{
    mt_thread_list_forget();
    own = NULL;
    mt_own_call = NULL;
}

MT_PASSES_ON static void *run_listed(void *data)
{
    launch plan = *(launch *)data;
    free(data);
    if (mt_state < MT_STATE_ENDING)
        list_own(plan.role, MT_COUNT_NEW_THREAD);
    return plan.run(plan.argument);
}

MT_PASSES_ON int mt_thread_start(pthread_t *handle, const pthread_attr_t *attributes,
                                 void *(*run)(void *), void *argument)
{
    launch *plan = mt_state < MT_STATE_ENDING ? malloc(sizeof *plan) : NULL;
    if (!plan)
        return mt_process_start_thread(handle, attributes, run, argument);
    bool by_mpi = own_is_initializing || (mt_own_call && mt_own_call->frame) ||
                  (own && own->role == MT_THREAD_MPI);
    *plan = (launch){run, argument, by_mpi ? MT_THREAD_MPI : MT_THREAD_WORKER};
    int error = mt_process_start_thread(handle, attributes, run_listed, plan);
    if (error)
        free(plan);
    return error;
}

static void at_region(const char *name, void (*act)(mt_thread *thread, const char *name))
{
    if (!name || mt_state >= MT_STATE_ENDING || mt_section_is_open())
        return;
    mt_section_enter();
    mt_call *held = mt_own_call_hold();
    mt_thread *thread = mt_thread_own();
    bool is_recording = mt_state == MT_STATE_RECORDING;
    if (thread && is_recording && !own_was_refused && !thread->call) {
        mt_thread_list_lock();
        own_was_refused = !mt_thread_give_recorder(thread);
        mt_thread_list_unlock();
    }
    mt_call *charged = NULL;
    if (thread) {
        pthread_mutex_lock(&thread->lock);
        if (!thread->retired)
            act(thread, name);
        charged = held || (thread->call && !thread->call->frame) ? thread->call : NULL;
        pthread_mutex_unlock(&thread->lock);
    }
    mt_own_call_release(held);
    mt_section_leave(charged);
}

void mt_region_begin(const char *name)
{
    at_region(name, mt_visit_begin);
}

void mt_region_end(const char *name)
{
    at_region(name, mt_visit_end);
}
