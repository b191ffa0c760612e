/* Copied to the name of a GPU's library or of OpenBLAS, this waits as those do. */
#include <pthread.h>
#include <unistd.h>

#include "planted.h"

void spin_for_device(double seconds)
{
    for (long start_ns = now_ns(CLOCK_MONOTONIC);
         (double)(now_ns(CLOCK_MONOTONIC) - start_ns) < seconds * 1e9;)
        continue;
}

void sleep_for_device(double seconds)
{
    usleep((useconds_t)(seconds * 1e6));
    user_ns++;
}

void cudaDeviceSynchronize(double seconds)
{
    spin_for_device(seconds);
    sleep_for_device(seconds);
    user_ns++;
}

static void *serve(void *unused)
{
    for (volatile int has_work = 0; !has_work;)
        continue;
    return unused;
}

void start_pool(double seconds)
{
    (void)seconds;
    pthread_t worker;
    pthread_create(&worker, NULL, serve, NULL);
}
