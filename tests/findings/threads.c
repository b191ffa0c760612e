/* One rank with two threads. */
#include <omp.h>
#include <pthread.h>
#include <sched.h>

#include "planted.h"

WORK(uneven_work)
WORK(serial_work)
WORK(guarded_work)

static void healthy_threads(void)
{
    for (int step = 0; step < 20; step++) {
#pragma omp parallel num_threads(2)
        usual_work(20);
        synchronise();
    }
}

static void uneven_threads(void)
{
    for (int step = 0; step < 20; step++) {
#pragma omp parallel num_threads(2)
        uneven_work(is_fixed ? 14 : omp_get_thread_num() ? 25 : 3);
        synchronise();
    }
}

static void serial_section(void)
{
    for (int step = 0; step < 20; step++) {
        serial_work(is_fixed ? 0 : 20);
#pragma omp parallel num_threads(2)
        usual_work(is_fixed ? 16 : 6);
        synchronise();
    }
}

__attribute__((noinline)) static void update_total(void)
{
    if (is_fixed) {
        guarded_work(5);
        return;
    }
#pragma omp critical
    guarded_work(5);
}

static void critical_section(void)
{
#pragma omp parallel num_threads(2)
    for (int step = 0; step < 50; step++) {
        usual_work(0.5);
        update_total();
    }
}

static void *update_table(void *mutex)
{
    for (int step = 0; step < 50; step++) {
        usual_work(0.5);
        if (!is_fixed)
            pthread_mutex_lock(mutex);
        guarded_work(5);
        if (!is_fixed)
            pthread_mutex_unlock(mutex);
    }
    return NULL;
}

static void mutex(void)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, update_table, &mutex);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

static void *log_now_and_then(void *unused)
{
    for (;;)
        usleep(20000);
    return unused;
}

static void healthy_with_a_helper(void)
{
    pthread_t logger;
    pthread_create(&logger, NULL, log_now_and_then, NULL);
    for (int step = 0; step < 20; step++) {
        usual_work(20);
        synchronise();
    }
}

static void threads_on_one_core(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
#pragma omp parallel num_threads(2)
    {
        if (!is_fixed)
            sched_setaffinity(0, sizeof one, &one);
        usual_work(300);
    }
}

static void one_thread_on_two_cores(void)
{
#pragma omp parallel num_threads(is_fixed ? 2 : 1)
    usual_work(500.0 / omp_get_num_threads());
}

int main(int argc, char **argv)
{
    static const program programs[] = {{"healthy_threads", healthy_threads},
                                       {"healthy_with_a_helper", healthy_with_a_helper},
                                       {"uneven_threads", uneven_threads},
                                       {"serial_section", serial_section},
                                       {"critical_section", critical_section},
                                       {"mutex", mutex},
                                       {"one_thread_on_two_cores", one_thread_on_two_cores},
                                       {"threads_on_one_core", threads_on_one_core},
                                       {0}};
    return run_program(argc, argv, programs);
}
