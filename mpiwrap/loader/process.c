#include "loader/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

_Thread_local struct mt_call *mt_own_call;

static const mt_process_hooks *_Atomic runtime;
static char start_directory[PATH_MAX];

void mt_process_attach(const mt_process_hooks *hooks)
{
    runtime = hooks;
}

const mt_process_hooks *mt_process_runtime(void)
{
    return runtime;
}

int mt_process_start_thread(pthread_t *handle, const pthread_attr_t *attributes,
                            void *(*run)(void *), void *argument)
{
    static mt_thread_starter *_Atomic next;
    if (!next)
        next = (mt_thread_starter *)dlsym(RTLD_NEXT, "pthread_create");
    return next ? next(handle, attributes, run, argument) : EAGAIN;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int pthread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument)
{
    mt_thread_starter *start = runtime ? runtime->start_thread : mt_process_start_thread;
    return start(handle, attributes, run, argument);
}

typedef struct {
    thrd_start_t run;
    void *argument;
} c11_thread;

/* thrd_join takes the result out of the pointer again. */
static void *run_c11_thread(void *data)
{
    c11_thread thread = *(c11_thread *)data;
    free(data);
    return (void *)(intptr_t)thread.run(thread.argument);
}

/* glibc's own does not come through pthread_create.
 * NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int thrd_create(thrd_t *handle, thrd_start_t run, void *argument)
{
    c11_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return thrd_nomem;
    *thread = (c11_thread){run, argument};
    int error = pthread_create(handle, NULL, run_c11_thread, thread);
    if (!error)
        return thrd_success;
    free(thread);
    return error == ENOMEM ? thrd_nomem : thrd_error;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int dlclose(void *handle)
{
    static int (*_Atomic next)(void *);
    if (!next)
        next = (int (*)(void *))dlsym(RTLD_NEXT, "dlclose");
    int result = next(handle), saved_errno = errno;
    if (runtime && runtime->modules_changed)
        runtime->modules_changed();
    errno = saved_errno;
    return result;
}

static void at_exit(int status, void *unused)
{
    (void)unused;
    if (runtime)
        runtime->exiting(status);
}

/* Registered before the C library registers the destructors, at_exit runs after them all: after
 * an MPI_Finalize in any of them, and after Fortran has flushed its units. */
__attribute__((constructor)) void mt_process_begin(void)
{
    if (*start_directory)
        return;
    if (!getcwd(start_directory, sizeof start_directory))
        start_directory[0] = '.', start_directory[1] = '\0';
    on_exit(at_exit, NULL);
}

const char *mt_process_start_directory(void)
{
    mt_process_begin();
    return start_directory;
}
