#include "loader/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <mpitally.h>
#include <stdlib.h>

_Thread_local struct mt_call *mt_own_call;

static const mt_process_hooks *_Atomic runtime;

void mt_process_attach(const mt_process_hooks *hooks)
{
    runtime = hooks;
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

void mpitally_region_begin(const char *name)
{
    if (runtime)
        runtime->begin_region(name);
}

void mpitally_region_end(const char *name)
{
    if (runtime)
        runtime->end_region(name);
}

static void at_exit(int status, void *unused)
{
    (void)unused;
    if (runtime)
        runtime->exiting(status);
}

/* Registered before the C library registers the destructors, at_exit runs after them all: after
 * an MPI_Finalize in any of them, and after Fortran has flushed its units. */
__attribute__((constructor)) static void watch_exit(void)
{
    on_exit(at_exit, NULL);
}
