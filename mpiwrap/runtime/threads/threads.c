#include "runtime/threads/threads.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

#include "runtime/counters/counters.h"
#include "runtime/section.h"
#include "runtime/spool/define.h"
#include "runtime/spool/stream.h"
#include "runtime/state.h"
#include "runtime/threads/regions.h"

typedef struct {
    void *(*run)(void *);
    void *argument;
    mt_thread_role role;
} launch;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static mt_thread *threads;
static int32_t thread_count;
static atomic_bool started;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;

static _Thread_local mt_thread *own;
static _Thread_local bool own_is_initializing, own_was_refused;

static void lock_list(void)
{
    mt_section_enter();
    pthread_mutex_lock(&lock);
}

static void unlock_list(void)
{
    pthread_mutex_unlock(&lock);
    mt_section_leave(NULL);
}

static bool is_counting(void)
{
    return started && (mt_state == MT_STATE_STARTING || mt_state == MT_STATE_RECORDING);
}

static void define(mt_thread *thread)
{
    char name[16] = "";
    pthread_getname_np(thread->handle, name, sizeof name);
    mt_define(MT_CHUNK_THREAD,
              &(mt_definition){(uint32_t)thread->id, 0, {thread->os_id, thread->role}},
              (const char *[]){name, NULL});
}

static void activate(mt_thread *thread)
{
    if (thread_count == MT_MAX_THREADS) {
        mt_warn("threads after the first %d are not recorded", MT_MAX_THREADS);
        return;
    }
    pthread_mutex_lock(&thread->lock);
    if (thread->id < 0) {
        thread->id = thread_count++;
        define(thread);
    }
    thread->paused = mt_state_is_paused();
    if (is_counting())
        mt_counters_open(thread);
    pthread_mutex_unlock(&thread->lock);
}

void mt_thread_retire(mt_call *call, mt_thread *thread, void *context)
{
    (void)context;
    mt_counters_read(call, thread, MT_BOUNDARY_NONE);
    mt_regions_end_all(call, thread);
    mt_counters_close(thread);
    thread->retired = true;
}

static bool with_thread(mt_thread *thread, mt_thread_action *act, void *context)
{
    if (!started || !mt_state_has_spool() || thread->id < 0)
        return false;
    mt_call *call = thread->call ? thread->call : mt_stream_borrow(thread->id);
    if (!call)
        return false;
    pthread_mutex_lock(&thread->lock);
    bool acts = !thread->retired;
    if (acts)
        act(call, thread, context);
    pthread_mutex_unlock(&thread->lock);
    if (call != thread->call)
        mt_stream_return(call);
    return acts;
}

static void at_thread_exit(void *data)
{
    mt_thread *thread = data;
    if (mt_state == MT_STATE_FORKED || thread != own)
        return;
    lock_list();
    with_thread(thread, mt_thread_retire, NULL);
    if (thread->call && mt_state_has_spool())
        mt_stream_return(thread->call);
    DL_DELETE(threads, thread);
    mt_counters_close(thread);
    own = NULL;
    mt_own_call = NULL;
    unlock_list();
    mt_regions_free(thread);
    pthread_mutex_destroy(&thread->lock);
    free(thread);
}

static void set_up(void)
{
    if (pthread_key_create(&exit_key, at_thread_exit) != 0)
        exit_key = (pthread_key_t)-1; /* which pthread_setspecific refuses */
}

static mt_thread *list_own(mt_thread_role role)
{
    pthread_once(&once, set_up);
    mt_thread *thread = mt_state == MT_STATE_FORKED ? NULL : calloc(1, sizeof *thread);
    if (!thread || pthread_setspecific(exit_key, thread) != 0) {
        free(thread);
        return NULL;
    }
    *thread = (mt_thread){.handle = pthread_self(),
                          .os_id = gettid(),
                          .id = -1,
                          .role = role,
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    lock_list();
    DL_APPEND(threads, thread);
    if (is_counting())
        activate(thread);
    own = thread;
    unlock_list();
    return thread;
}

mt_thread *mt_thread_own(void)
{
    return mt_state == MT_STATE_FORKED ? NULL : own ? own : list_own(MT_THREAD_WORKER);
}

mt_call *mt_thread_become_caller(void)
{
    mt_thread *thread = own_was_refused || mt_section_is_open() ? NULL : mt_thread_own();
    if (!thread)
        return NULL;
    lock_list();
    if (thread->id < 0)
        activate(thread);
    mt_call *call = thread->id < 0 ? NULL : mt_stream_borrow(thread->id);
    if (call) {
        call->thread = thread;
        call->due = 0;
        pthread_mutex_lock(&thread->lock);
        thread->call = mt_own_call = call;
        pthread_mutex_unlock(&thread->lock);
    }
    if (call && thread->role == MT_THREAD_WORKER) {
        thread->role = MT_THREAD_CALLER;
        define(thread);
    }
    own_was_refused = !call;
    unlock_list();
    return call;
}

void mt_thread_set_initializing(bool initializing)
{
    own_is_initializing = initializing;
}

void mt_threads_start(void)
{
    lock_list();
    started = true;
    mt_thread *thread;
    DL_FOREACH(threads, thread)
    activate(thread);
    unlock_list();
}

void mt_threads_each(mt_call *call, mt_thread_action *act)
{
    lock_list();
    mt_thread *thread;
    DL_FOREACH(threads, thread)
    {
        pthread_mutex_lock(&thread->lock);
        if (thread->id >= 0 && !thread->retired)
            act(call, thread, NULL);
        pthread_mutex_unlock(&thread->lock);
    }
    unlock_list();
}

bool mt_thread_with_own(mt_thread_action *act, void *context)
{
    /* A caller has its recorder, and need not wait for the list. */
    if (own->call)
        return with_thread(own, act, context);
    lock_list();
    bool acted = with_thread(own, act, context);
    unlock_list();
    return acted;
}

void mt_threads_hold(bool held)
{
    if (held)
        lock_list();
    else
        unlock_list();
}

void mt_threads_forget(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    threads = own = NULL;
    mt_own_call = NULL;
}

static void *run_listed(void *data)
{
    launch plan = *(launch *)data;
    free(data);
    list_own(plan.role);
    return plan.run(plan.argument);
}

int mt_thread_start(pthread_t *handle, const pthread_attr_t *attributes, void *(*run)(void *),
                    void *argument)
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
