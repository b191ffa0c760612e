#include "components/process.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

_Thread_local pid_t mt_process_known_thread_id;
unsigned mt_process_generation;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

pid_t mt_process_learn_thread_id(void)
{
    return mt_process_known_thread_id = (pid_t)syscall(SYS_gettid);
}

void mt_process_lock(void)
{
    pthread_mutex_lock(&lock);
}

void mt_process_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void enter_child(void)
{
    /* A recursive mutex knows its owner by thread id, so the child could not unlock it. */
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    mt_process_known_thread_id = 0;
    mt_process_generation++;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(mt_process_lock, mt_process_unlock, enter_child);
}
