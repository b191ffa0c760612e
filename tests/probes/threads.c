/* threads CASE: POSIX threads that wait for each other, or for a device, in known ways. */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include "planted.h"

static pthread_barrier_t barrier;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spin_lock;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static sem_t semaphore;
static _Atomic int is_done;

/* Runs it on the main thread, with NULL, and on another. */
static void on_both(void *(*run)(void *))
{
    pthread_t other;
    pthread_create(&other, NULL, run, &other);
    run(NULL);
    pthread_join(other, NULL);
}

static void *take_locks(void *unused)
{
    pthread_barrier_wait(&barrier);
    TIMED(lock_ns, pthread_mutex_lock(&mutex));
    work(0.1);
    pthread_mutex_unlock(&mutex);
    pthread_barrier_wait(&barrier);
    TIMED(lock_ns, pthread_rwlock_wrlock(&rwlock));
    work(0.1);
    pthread_rwlock_unlock(&rwlock);
    pthread_barrier_wait(&barrier);
    TIMED(lock_ns, pthread_spin_lock(&spin_lock));
    work(0.1);
    pthread_spin_unlock(&spin_lock);
    return unused;
}

static void locks(void)
{
    on_both(take_locks);
}

static void *wait_in_turn(void *is_other)
{
    if (is_other) {
        work(0.1);
        sem_post(&semaphore);
        work(0.1);
        pthread_mutex_lock(&mutex);
        is_done = 1;
        pthread_mutex_unlock(&mutex);
        pthread_cond_signal(&changed);
        work(0.1);
        is_done = 2;
        work(0.1);
        return NULL;
    }
    sem_wait(&semaphore);
    pthread_mutex_lock(&mutex);
    while (!is_done)
        pthread_cond_wait(&changed, &mutex);
    pthread_mutex_unlock(&mutex);
    while (is_done != 2)
        sched_yield();
    return NULL;
}

static void waits(void)
{
    on_both(wait_in_turn);
}

static void *take_serial_steps(void *is_other)
{
    for (int step = 0; step < 3; step++) {
        if (!is_other)
            serial_part(0.2);
        pthread_barrier_wait(&barrier);
        even_part(0.1);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void serial(void)
{
    on_both(take_serial_steps);
}

static void *take_uneven_steps(void *is_other)
{
    for (int step = 0; step < 3; step++) {
        uneven_part(is_other ? 0.1 : 0.3);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void imbalance(void)
{
    on_both(take_uneven_steps);
}

static void *log_or_work(void *is_other)
{
    if (!is_other) {
        serial_part(0.5);
        is_done = 1;
    }
    while (!is_done) {
        even_part(0.001);
        usleep(50000);
    }
    return NULL;
}

static void logger(void)
{
    on_both(log_or_work);
}

static void *work_evenly(void *unused)
{
    even_part(0.1);
    return unused;
}

/* The main thread works alone, and then only waits for two that it makes. */
static void fork_and_join(void)
{
    for (int step = 0; step < 3; step++) {
        pthread_t workers[2];
        serial_part(0.2);
        for (int i = 0; i < 2; i++)
            pthread_create(&workers[i], NULL, work_evenly, NULL);
        for (int i = 0; i < 2; i++)
            pthread_join(workers[i], NULL);
    }
}

static const char *library_path;

static void call_library(const char *name)
{
    void (*function)(double) = dlsym(dlopen(library_path, RTLD_NOW), name);
    function(0.2);
}

static void device(void)
{
    work(0.1);
    TIMED(gpu_wait_ns, call_library("spin_for_device"));
    TIMED(gpu_wait_ns, call_library("sleep_for_device"));
}

static void runtime_of_device(void)
{
    work(0.1);
    TIMED(gpu_wait_ns, call_library("cudaDeviceSynchronize"));
}

static void blas(void)
{
    call_library("start_pool");
    work(0.3);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_spin_init(&spin_lock, 0);
    sem_init(&semaphore, 0, 0);
    library_path = argv[2];
    run_case((planted_case[]){{"locks", locks},
                              {"waits", waits},
                              {"serial", serial},
                              {"imbalance", imbalance},
                              {"logger", logger},
                              {"fork_and_join", fork_and_join},
                              {"device", device},
                              {"runtime_of_device", runtime_of_device},
                              {"blas", blas},
                              {0}},
             argv[1]);
    MPI_Finalize();
}
