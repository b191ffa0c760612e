/* What has to exist from the start of the process, before there is a runtime to hand it to. */
#ifndef MT_LOADER_PROCESS_H
#define MT_LOADER_PROCESS_H

#include <pthread.h>

typedef int mt_thread_starter(pthread_t *handle, const pthread_attr_t *attributes,
                              void *(*run)(void *), void *argument);

typedef struct {
    void (*exiting)(int status); /* after the application's destructors */
    mt_thread_starter *start_thread;
    void (*begin_region)(const char *name);
    void (*end_region)(const char *name);
} mt_process_hooks;

/* The calling thread's recorder, or NULL. */
extern _Thread_local struct mt_call *mt_own_call __attribute__((tls_model("initial-exec")));

/* From now on the runtime hears of these. `hooks` must last. */
void mt_process_attach(const mt_process_hooks *hooks);

/* The pthread_create that ours stands in front of. */
mt_thread_starter mt_process_start_thread;

#endif
