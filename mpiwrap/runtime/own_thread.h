/* A thread of the tool's own, which is known by its name and takes no signal. */
#ifndef MT_RUNTIME_OWN_THREAD_H
#define MT_RUNTIME_OWN_THREAD_H

#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "loader/process.h"

static inline int mt_thread_create_hidden(pthread_t *handle, void *(*run)(void *))
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    /* It inherits the name. Naming another thread is a write, which would count as the program's.
     */
    char own_name[16] = "";
    bool is_renamed = prctl(PR_GET_NAME, own_name) == 0 && prctl(PR_SET_NAME, "mpitally") == 0;
    int error = mt_process_start_thread(handle, NULL, run, NULL);
    if (is_renamed)
        prctl(PR_SET_NAME, own_name);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

static inline bool mt_process_has_other_threads(void)
{
    struct stat tasks;
    return stat("/proc/self/task", &tasks) != 0 || tasks.st_nlink != 2 + 1;
}

#endif
