/* What has to exist from the start of the process, before there is a runtime to hand it to. */
#ifndef MT_LOADER_PROCESS_H
#define MT_LOADER_PROCESS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef int mt_thread_starter(pthread_t *handle, const pthread_attr_t *attributes,
                              void *(*run)(void *), void *argument);

typedef struct {
    void (*exiting)(int status);     /* after the application's destructors */
    mt_thread_starter *start_thread; /* for pthread_create and thrd_create */
    void (*begin_region)(const char *name);
    void (*end_region)(const char *name);
    void (*modules_changed)(void); /* after dlclose; may be NULL */
} mt_process_hooks;

/* The calling thread's recorder, or NULL. */
extern _Thread_local struct mt_call *mt_own_call __attribute__((tls_model("initial-exec")));

/* Where the calling thread keeps its time in I/O. A signal handler may be the first to ask, and the
 * runtime's own thread variables are allocated at their first use. */
extern _Thread_local struct mt_io_seat {
    pid_t thread;
    uint32_t index;
} mt_own_io __attribute__((tls_model("initial-exec")));

/* From now on the runtime hears of these. `hooks` must last. */
void mt_process_attach(const mt_process_hooks *hooks);

/* The pthread_create that ours stands in front of. */
mt_thread_starter mt_process_start_thread;

/* Gives `take` the regions that a thread began before the runtime attached and has not ended,
 * outermost first, and forgets them. Any thread may ask for any other's. */
void mt_process_take_regions(pid_t thread, void (*take)(const char *name, void *context),
                             void *context);

/* Whether a call that comes from there during another is part of that one, and not from a callback
 * of the application's: true for Fortran bindings, other PMPI tools and ourselves. MPI's own calls
 * never reach a wrapper. It takes the lock of dl_iterate_phdr. */
bool mt_process_is_mpi_code(const void *address);

/* The working directory when the process started; "." if it had none. */
const char *mt_process_start_directory(void);

/* ---- For the loader itself. ---- */

/* Notes how the process started. Only the first call counts. */
void mt_process_begin(void);

/* NULL until the runtime attaches. */
const mt_process_hooks *mt_process_runtime(void);

#endif
