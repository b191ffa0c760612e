#include "runtime/threads/list.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/hash_map.h"
#include "base/rows.h"
#include "runtime/counters/usage.h"
#include "runtime/probes/io_time.h"
#include "runtime/section.h"
#include "runtime/spool/define.h"
#include "runtime/spool/readings.h"
#include "runtime/spool/stream.h"
#include "runtime/state.h"
#include "runtime/threads/visits.h"

enum {
    NAME_SIZE = 17,
    FEW_ENDED_THREADS = 64, /* past this, threads come and go too often for a write each */
};

typedef struct {
    pid_t key;
    uint32_t survey; /* the latest that saw it */
    mt_thread *thread;
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static MT_HASH_MAP(entry) threads;
static int32_t defined_count;
static bool started, retired;
static const mt_thread_observer *observer;
/* The latest threads to leave the list, which the kernel may show for a moment more. */
static pid_t leavers[256];
static size_t leaver_count;

void mt_thread_list_lock(void)
{
    mt_section_enter();
    pthread_mutex_lock(&lock);
}

void mt_thread_list_unlock(void)
{
    pthread_mutex_unlock(&lock);
    mt_section_leave(NULL);
}

mt_thread *mt_thread_listed(pid_t os_id)
{
    const entry *found = mt_hash_find(&threads, os_id);
    return found ? found->thread : NULL;
}

static bool read_name(pid_t os_id, char name[NAME_SIZE])
{
    name[0] = '\0';
    if (os_id == mt_own_thread_id())
        return prctl(PR_GET_NAME, name) == 0;
    bool lives = mt_thread_file_read(os_id, "comm", name, NAME_SIZE);
    name[strcspn(name, "\n")] = '\0';
    return lives;
}

static void define(const mt_thread *thread)
{
    char name[NAME_SIZE];
    read_name(thread->os_id, name);
    mt_define_thread(thread->id,
                     &(mt_thread_row){.os_id = thread->os_id, .role = thread->role, .name = name});
    if (leaver_count < FEW_ENDED_THREADS)
        mt_define_flush_threads();
}

static bool take_id(mt_thread *thread)
{
    if (thread->id >= 0)
        return true;
    if (defined_count == MT_MAX_THREADS - 1) {
        mt_warn("threads after the first %d are not recorded", MT_MAX_THREADS - 1);
        return false;
    }
    thread->id = defined_count++;
    define(thread);
    return true;
}

bool mt_thread_give_recorder(mt_thread *thread)
{
    if (thread->call)
        return true;
    mt_call *call = mt_state_has_spool() && take_id(thread) ? mt_stream_borrow(thread->id) : NULL;
    if (!call)
        return false;
    call->thread = thread;
    call->due = 0;
    pthread_mutex_lock(&thread->lock);
    thread->call = call;
    if (started)
        mt_visits_start(thread);
    pthread_mutex_unlock(&thread->lock);
    return true;
}

void mt_thread_set_role(mt_thread *thread, mt_thread_role role)
{
    bool changes = thread->role != role;
    pthread_mutex_lock(&thread->lock);
    thread->role = role;
    pthread_mutex_unlock(&thread->lock);
    if (role == MT_THREAD_MPI)
        mt_io_time_leave_out(thread->os_id);
    if (changes && thread->id >= 0)
        define(thread);
}

static void start_counting(mt_thread *thread, mt_counting_start start)
{
    if (!take_id(thread))
        return;
    pthread_mutex_lock(&thread->lock);
    thread->counters = mt_counters_open(thread->os_id, start);
    bool needs_recorder = !thread->call && mt_visits_are_open(thread);
    if (thread->call)
        mt_visits_start(thread);
    pthread_mutex_unlock(&thread->lock);
    if (needs_recorder)
        mt_thread_give_recorder(thread);
    if (observer)
        observer->started(thread, start);
}

void mt_thread_list_observe(const mt_thread_observer *new_observer)
{
    observer = new_observer;
}

static void begin_early_region(const char *name, void *thread)
{
    mt_visit_begin(thread, name);
}

mt_thread *mt_thread_list_add(pid_t os_id, mt_thread_role role, mt_counting_start start)
{
    mt_thread *thread = malloc(sizeof *thread);
    entry *added = thread ? mt_hash_at(&threads, os_id) : NULL;
    if (!added) {
        free(thread);
        return NULL;
    }
    *thread =
        (mt_thread){.os_id = os_id, .id = -1, .role = role, .lock = PTHREAD_MUTEX_INITIALIZER};
    added->thread = thread;
    if (role == MT_THREAD_MPI)
        mt_io_time_leave_out(os_id);
    if (start != MT_COUNT_NEW_THREAD)
        mt_process_take_regions(os_id, begin_early_region, thread);
    if (started && !retired)
        start_counting(thread, start);
    return thread;
}

static void retire(mt_call *call, mt_thread *thread)
{
    mt_thread_sample(call, thread, MT_BOUNDARY_NONE);
    mt_visits_end_all(call, thread);
    mt_checked_add(&call->slot->tool_ticks, thread->uncharged_ticks); /* also after the wall time */
    thread->retired = true;
}

void mt_thread_list_remove(mt_call *call, mt_thread *thread)
{
    if (observer)
        observer->ending(thread);
    pthread_mutex_lock(&thread->lock);
    if (call && thread->id >= 0 && !thread->retired)
        retire(call, thread);
    pthread_mutex_unlock(&thread->lock);
    mt_hash_remove(&threads, mt_hash_find(&threads, thread->os_id));
    leavers[leaver_count++ % MT_COUNT(leavers)] = thread->os_id;
    mt_counters_close(thread->counters);
    mt_io_time_forget(thread->os_id);
    mt_visits_free(thread);
    pthread_mutex_destroy(&thread->lock);
    free(thread);
}

static int by_os_id(const void *a, const void *b)
{
    return MT_ORDER(((const entry *)a)->key, ((const entry *)b)->key);
}

void mt_thread_list_start(mt_thread *first)
{
    started = true;
    start_counting(first, MT_COUNT_FROM_NOW);
    MT_ARRAY(entry) others = {0};
    MT_HASH_EACH (each, &threads)
        if (each->thread != first)
            (void)MT_APPEND(&others, .key = each->key, .thread = each->thread);
    MT_SORT(&others, by_os_id);
    MT_EACH (each, &others)
        start_counting(each->thread, MT_COUNT_FROM_NOW);
    free(others.rows);
}

void mt_thread_list_each(mt_call *call, mt_thread_action *act)
{
    MT_HASH_EACH (each, &threads) {
        mt_thread *thread = each->thread;
        pthread_mutex_lock(&thread->lock);
        if (thread->id >= 0 && !thread->retired)
            act(call, thread);
        pthread_mutex_unlock(&thread->lock);
    }
}

static bool lives(pid_t os_id)
{
    return syscall(SYS_tgkill, getpid(), os_id, 0) == 0;
}

static bool has_just_left(pid_t os_id)
{
    for (size_t i = 0; i < MT_COUNT(leavers); i++)
        if (leavers[i] == os_id)
            return true;
    return false;
}

static void survey_one(pid_t os_id, mt_thread_role role, uint32_t survey)
{
    char name[NAME_SIZE];
    if (!mt_thread_listed(os_id) && !has_just_left(os_id) && read_name(os_id, name) &&
        strcmp(name, "mpitally") != 0) {
        mt_thread *found =
            mt_thread_list_add(os_id, role, started ? MT_COUNT_FOUND_THREAD : MT_COUNT_FROM_NOW);
        if (found)
            found->is_stranger = true;
    }
    entry *listed = mt_hash_find(&threads, os_id);
    if (listed)
        listed->survey = survey;
}

void mt_thread_list_survey(mt_call *call, mt_thread_role role)
{
    static uint32_t survey;
    DIR *tasks = opendir("/proc/self/task");
    survey++;
    for (const struct dirent *task; tasks && (task = readdir(tasks));)
        if (task->d_name[0] != '.')
            survey_one((pid_t)strtol(task->d_name, NULL, 10), role, survey);
    if (tasks)
        closedir(tasks);
    mt_define_flush_threads();

    MT_ARRAY(entry) ended = {0};
    MT_HASH_EACH (each, &threads)
        if (each->thread->is_stranger && each->survey != survey && !lives(each->key))
            (void)MT_APPEND(&ended, .thread = each->thread);
    MT_EACH (each, &ended) {
        mt_call *own = each->thread->call;
        mt_thread_list_remove(call, each->thread);
        if (own)
            mt_stream_return(own);
    }
    free(ended.rows);
}

void mt_thread_list_retire(mt_call *call)
{
    mt_thread_list_survey(call, MT_THREAD_WORKER);
    mt_thread_list_each(call, retire);
    retired = true;
    mt_reading unseen[2];
    size_t count = mt_counters_of_unseen_threads(unseen);
    if (!count)
        return;
    mt_define_thread(defined_count,
                     &(mt_thread_row){.role = MT_THREAD_WORKER, .name = "other threads"});
    mt_define_flush_threads();
    mt_record_sample(call, defined_count++, (int64_t)mt_now(), MT_BOUNDARY_NONE, unseen, count);
}

void mt_thread_list_stop_counting(void)
{
    MT_HASH_EACH (each, &threads) {
        pthread_mutex_lock(&each->thread->lock);
        mt_counters_close(each->thread->counters);
        each->thread->counters = NULL;
        pthread_mutex_unlock(&each->thread->lock);
    }
}

void mt_thread_list_forget(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    threads.table = (mt_hash_table){0};
}
