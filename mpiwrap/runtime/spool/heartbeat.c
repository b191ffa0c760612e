#include "runtime/spool/heartbeat.h"

#include "runtime/futex.h"
#include "runtime/own_thread.h"
#include "runtime/spool/file.h"

/* The period is this share of the run so far, within bounds, so short runs are timed well too. */
enum { SHORTEST_PERIOD_MS = 50, LONGEST_PERIOD_MS = 1000, AGE_PER_PERIOD = 50 };
enum { STILL, BEATING };

static _Atomic uint32_t state;
static pthread_t heart;
static pthread_mutex_t *life_mutex;

static int period_ms(int64_t age_ns)
{
    int64_t share_ms = age_ns / 1000000 / AGE_PER_PERIOD;
    return share_ms < SHORTEST_PERIOD_MS  ? SHORTEST_PERIOD_MS
           : share_ms > LONGEST_PERIOD_MS ? LONGEST_PERIOD_MS
                                          : (int)share_ms;
}

static void *beat(void *unused)
{
    if (life_mutex)
        pthread_mutex_lock(life_mutex);
    mt_futex_post(&state, BEATING);
    for (int64_t born_ns = mt_clock_node_ns();;) {
        mt_futex_wait(&state, BEATING, period_ms(mt_clock_node_ns() - born_ns));
        if (state != BEATING)
            break;
        mt_spool_lock();
        mt_spool_beat();
        mt_spool_unlock();
    }
    if (life_mutex)
        pthread_mutex_unlock(life_mutex);
    return unused;
}

bool mt_heartbeat_start(pthread_mutex_t *life)
{
    life_mutex = life;
    if (mt_thread_create_hidden(&heart, beat) != 0)
        return false;
    while (state == STILL)
        mt_futex_wait(&state, STILL, -1);
    return true;
}

void mt_heartbeat_stop(void)
{
    if (atomic_exchange(&state, STILL) == STILL)
        return;
    mt_futex_wake(&state);
    pthread_join(heart, NULL);
}
