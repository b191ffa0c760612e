#include "loader/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

#include "loader/libraries.h"
#include "loader/names.h"

_Thread_local struct mt_call *mt_own_call;
_Thread_local struct mt_io_seat mt_own_io;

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

static mt_thread_starter *_Atomic next_pthread_create;
static int (*_Atomic next_dlclose)(void *);

/* If only a library needs us, the C library comes before us, and there is no next one. */
static void *find_next(const char *name)
{
    void *next = dlsym(RTLD_NEXT, name);
    return next ? next : dlsym(RTLD_DEFAULT, name);
}

static void find_next_functions(void)
{
    if (next_dlclose)
        return;
    next_pthread_create = find_next("pthread_create");
    next_dlclose = find_next("dlclose");
}

/* Static, since in a second copy of this library the exported name leads back to the first. */
static int start_unwatched(pthread_t *handle, const pthread_attr_t *attributes,
                           void *(*run)(void *), void *argument)
{
    find_next_functions();
    return next_pthread_create(handle, attributes, run, argument);
}

mt_thread_starter mt_process_start_thread __attribute__((alias("start_unwatched")));

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int pthread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument)
{
    mt_thread_starter *start = runtime ? runtime->start_thread : start_unwatched;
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
    find_next_functions();
    int result = next_dlclose(handle), saved_errno = errno;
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
void mt_process_begin(void)
{
    if (*start_directory)
        return;
    if (!getcwd(start_directory, sizeof start_directory))
        start_directory[0] = '.', start_directory[1] = '\0';
    find_next_functions(); /* later, that would clear an error that dlerror still has to give */
    on_exit(at_exit, NULL);
}

const char *mt_process_start_directory(void)
{
    return start_directory;
}

typedef struct {
    const void *address;
    bool is_mpi_code;
} code_question;

static bool is_c_function_of_mpi(const char *name, const void *unused)
{
    (void)unused;
    return mt_name_is_mpi(name) && mt_name_is_c(name);
}

static void classify_code(mt_libraries all, void *context)
{
    code_question *question = context;
    mt_library *library = mt_library_at(all, question->address);
    question->is_mpi_code =
        library && (library->role == MT_ROLE_FORTRAN_BINDING || library->role == MT_ROLE_OURS ||
                    (mt_module_exports(&library->module, is_c_function_of_mpi, NULL) &&
                     mt_library_is_tool(library)));
}

bool mt_process_is_mpi_code(const void *address)
{
    code_question question = {address, false};
    mt_libraries_visit(classify_code, &question);
    return question.is_mpi_code;
}
