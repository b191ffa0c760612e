/* The PAPI_hl_ calls: each finds its thread's record, and the end of the process reports them all.
 */
#include <papi.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "components/process.h"
#include "papi/hl/output.h"
#include "papi/level.h"

/* The MPI wrapper's, where it is in the process. */
void mpitally_region_begin(const char *name) __attribute__((weak));
void mpitally_region_end(const char *name) __attribute__((weak));

static mt_hl_settings settings;
static pthread_key_t thread_key;

static pthread_mutex_t threads_lock = PTHREAD_MUTEX_INITIALIZER;
static mt_hl_thread *threads, **threads_end = &threads;
static _Thread_local mt_hl_thread *this_thread;

static void leave_thread(void *record)
{
    mt_hl_thread *thread = record;
    pthread_mutex_lock(&thread->lock);
    mt_hl_thread_stop(thread);
    pthread_mutex_unlock(&thread->lock);
}

/* The parent reports its own regions. Their memory is left alone: it may be half changed. */
static void forget_parent(void)
{
    pthread_mutex_init(&threads_lock, NULL);
    mt_hl_logs_forget_parent();
    threads = this_thread = NULL;
    threads_end = &threads;
    pthread_setspecific(thread_key, NULL);
}

static unsigned long kernel_thread_id(void)
{
    return (unsigned long)mt_process_thread_id();
}

/* A program may go on to low-level calls without initializing the library itself. */
static void start(void)
{
    if (!PAPI_is_initialized())
        PAPI_library_init(PAPI_VER_CURRENT);
    const char *threaded = getenv("PAPI_HL_THREAD_MULTIPLE");
    if (!(PAPI_is_initialized() & PAPI_THREAD_LEVEL_INITED) &&
        !(threaded && strcmp(threaded, "0") == 0))
        PAPI_thread_init(kernel_thread_id);
    mt_papi_raise_level(PAPI_HIGH_LEVEL_INITED);
    mt_hl_settings_load(&settings);
    mt_clock_init();
    settings.start = mt_clock_anchor();
    pthread_key_create(&thread_key, leave_thread);
    pthread_atfork(NULL, NULL, forget_parent);
}

static mt_hl_thread *enter_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    mt_hl_thread *thread = calloc(1, sizeof *thread);
    if (!thread)
        return NULL;
    thread->settings = &settings;
    pthread_mutex_init(&thread->lock, NULL);
    pthread_setspecific(thread_key, thread);

    pthread_mutex_lock(&threads_lock);
    *threads_end = thread;
    threads_end = &thread->next;
    pthread_mutex_unlock(&threads_lock);
    return this_thread = thread;
}

/* Few programs look at these results, so the first failure is said aloud. */
static int fail(const char *function, mt_status status)
{
    static atomic_flag has_failed = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_failed) || settings.verbose)
        mt_say("%s: %s", function, mt_error_text());
    return mt_papi_result(status);
}

static inline int call(const char *function, mt_status (*action)(mt_hl_thread *, const char *),
                       const char *name)
{
    if (!name)
        return fail(function, mt_fail(MT_ERR_INVALID, "the region's name is NULL"));
    mt_hl_thread *thread = this_thread;
    if (!thread && action != mt_hl_thread_begin)
        return fail(function,
                    mt_fail(MT_ERR_NOT_RUNNING, "this thread is in no region named '%s'", name));
    if (!thread && !(thread = enter_thread()))
        return fail(function, mt_fail_memory());

    pthread_mutex_lock(&thread->lock);
    mt_status status = action(thread, name);
    pthread_mutex_unlock(&thread->lock);
    return status == MT_OK ? PAPI_OK : fail(function, status);
}

int PAPI_hl_region_begin(const char *region)
{
    int result = call(__func__, mt_hl_thread_begin, region);
    if (result == PAPI_OK && mpitally_region_begin)
        mpitally_region_begin(region);
    return result;
}

int PAPI_hl_read(const char *region)
{
    return call(__func__, mt_hl_thread_read, region);
}

int PAPI_hl_region_end(const char *region)
{
    int result = call(__func__, mt_hl_thread_end, region);
    if (result == PAPI_OK && mpitally_region_end)
        mpitally_region_end(region);
    return result;
}

int PAPI_hl_stop(void)
{
    mt_hl_thread *thread = this_thread;
    if (!thread || !thread->is_counting)
        return mt_papi_refuse(PAPI_ENOEVNT, "this thread counts no regions");
    if (thread->open_regions.count)
        return fail(__func__, mt_fail(MT_ERR_INVALID, "region '%s' has not ended",
                                      thread->open_regions.rows->name));
    leave_thread(thread);
    return PAPI_OK;
}

static void mention_unended(void)
{
    size_t count = 0;
    const char *example = NULL;
    for (const mt_hl_thread *thread = threads; thread; thread = thread->next) {
        count += thread->abandoned + thread->open_regions.count;
        if (!example)
            example = thread->abandoned_name;
        if (!example && thread->open_regions.count)
            example = thread->open_regions.rows->name;
    }
    if (count)
        mt_say("the report leaves out %zu region%s that never ended, such as '%s'", count,
               count == 1 ? "" : "s", example);
}

/* A destructor runs after the program's own exit handlers, which may still end regions. */
__attribute__((destructor)) static void report(void)
{
    pthread_mutex_lock(&threads_lock);
    for (mt_hl_thread *thread = threads; thread; thread = thread->next)
        pthread_mutex_lock(&thread->lock);
    if (threads) {
        mention_unended();
        mt_hl_output_write(threads);
        pthread_key_delete(thread_key); /* its function may be unloaded next */
    }
    for (mt_hl_thread *thread = threads; thread; thread = thread->next)
        pthread_mutex_unlock(&thread->lock);
    pthread_mutex_unlock(&threads_lock);
}
