#include "runtime/spool/heartbeat.h"

#include <semaphore.h>

#include "runtime/own_thread.h"
#include "runtime/spool/file.h"

/* The period is this share of the run so far, within bounds, so short runs are timed well too. */
enum { SHORTEST_PERIOD_NS = 50000000, AGE_PER_PERIOD = 50 };

static sem_t stop;
static pthread_t heart;
static bool beats;

static void *beat(void *unused)
{
    pthread_setname_np(pthread_self(), "mpitally");
    for (int64_t born_ns = mt_clock_ns(CLOCK_MONOTONIC);;) {
        int64_t now_ns = mt_clock_ns(CLOCK_MONOTONIC),
                period_ns = (now_ns - born_ns) / AGE_PER_PERIOD;
        period_ns = period_ns < SHORTEST_PERIOD_NS ? SHORTEST_PERIOD_NS
                    : period_ns > MT_NS_PER_SECOND ? MT_NS_PER_SECOND
                                                   : period_ns;
        struct timespec next = {(now_ns + period_ns) / MT_NS_PER_SECOND,
                                (now_ns + period_ns) % MT_NS_PER_SECOND};
        if (sem_clockwait(&stop, CLOCK_MONOTONIC, &next) == 0)
            return unused;
        mt_spool_lock();
        mt_spool_beat();
        mt_spool_unlock();
    }
}

void mt_heartbeat_start(void)
{
    beats = sem_init(&stop, 0, 0) == 0 && mt_thread_create_hidden(&heart, beat) == 0;
}

void mt_heartbeat_stop(void)
{
    if (beats && sem_post(&stop) == 0)
        pthread_join(heart, NULL);
    beats = false;
}
