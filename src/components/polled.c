#include "components/polled.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "components/process.h"

enum { READINGS_PER_WRAP = 4, SHORTEST_PERIOD_NS = 1000000, LONGEST_PERIOD_SECONDS = 60 };

typedef struct {
    const mt_polled *counter;
    uint64_t raw, count;
    int64_t read_ns;
} member;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t stop;
    pthread_t poller;
    unsigned generation; /* of the process that has the poller */
    bool is_polling;
    atomic_bool was_late;
    int64_t period_ns; /* 0 if no counter wraps */
    size_t count;
    member members[];
} polled_group;

/* It goes on while the machine or the job is suspended, as the counters may. */
static int64_t now_ns(void)
{
    return mt_clock_ns(CLOCK_BOOTTIME);
}

static double shortest_wrap_ns(const mt_polled *counter)
{
    return (double)counter->range / counter->fastest_per_second * MT_NS_PER_SECOND;
}

static mt_status advance(polled_group *group, member *each)
{
    const mt_polled *counter = each->counter;
    uint64_t raw;
    MT_TRY(counter->read(counter, &raw));
    int64_t read_ns = now_ns();
    if (!counter->range) {
        each->count = raw;
        return MT_OK;
    }
    each->count += raw - each->raw + (raw < each->raw ? counter->range : 0);
    if (group->is_polling && (double)(read_ns - each->read_ns) > shortest_wrap_ns(counter))
        group->was_late = true;
    each->raw = raw;
    each->read_ns = read_ns;
    return MT_OK;
}

/* A failure here shows at the program's next reading, or else as a late one. */
static void advance_wrapping(polled_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        if (group->members[i].counter->range)
            (void)advance(group, &group->members[i]);
}

static void *poll_counters(void *opened)
{
    polled_group *group = opened;
    pthread_mutex_lock(&group->lock);
    while (group->is_polling) {
        int64_t due_ns = mt_clock_ns(CLOCK_MONOTONIC) + group->period_ns;
        struct timespec due = {due_ns / MT_NS_PER_SECOND, due_ns % MT_NS_PER_SECOND};
        pthread_cond_timedwait(&group->stop, &group->lock, &due);
        advance_wrapping(group);
    }
    pthread_mutex_unlock(&group->lock);
    return NULL;
}

static mt_status start_poller(polled_group *group)
{
    advance_wrapping(group);
    group->was_late = false;
    group->is_polling = true;
    sigset_t all, before; /* the program's signals are for its own threads */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&group->poller, NULL, poll_counters, group);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        return MT_OK;
    group->is_polling = false;
    return mt_fail(MT_ERR_SYSTEM, "cannot start the thread that watches for wraps: %s",
                   strerror(error));
}

static void stop_poller(polled_group *group)
{
    pthread_mutex_lock(&group->lock);
    advance_wrapping(group);
    group->is_polling = false;
    pthread_cond_signal(&group->stop);
    pthread_mutex_unlock(&group->lock);
    pthread_join(group->poller, NULL);
}

mt_status mt_polled_enable(void *opened, bool on)
{
    polled_group *group = opened;
    if (!group->period_ns || on == group->is_polling || group->generation != mt_process_generation)
        return MT_OK;
    if (on)
        return start_poller(group);
    stop_poller(group);
    return MT_OK;
}

mt_status mt_polled_read(void *opened, uint64_t *values)
{
    polled_group *group = opened;
    mt_status status = MT_OK;
    pthread_mutex_lock(&group->lock);
    for (size_t i = 0; i < group->count && status == MT_OK; i++) {
        status = advance(group, &group->members[i]);
        values[i] = group->members[i].count;
    }
    pthread_mutex_unlock(&group->lock);
    return status;
}

mt_coverage mt_polled_coverage(const void *opened)
{
    const polled_group *group = opened;
    return (mt_coverage){.share = 1, .scaled = group->was_late};
}

void mt_polled_close(void *opened)
{
    mt_polled_enable(opened, false);
    free(opened);
}

static int64_t period_ns_of(const mt_counter *const *counters, size_t count)
{
    double period_ns = INFINITY;
    for (size_t i = 0; i < count; i++) {
        const mt_polled *counter = counters[i]->data;
        if (counter->range)
            period_ns = MIN(period_ns, shortest_wrap_ns(counter) / READINGS_PER_WRAP);
    }
    if (isinf(period_ns))
        return 0;
    return (int64_t)MAX(SHORTEST_PERIOD_NS,
                        MIN(period_ns, (double)LONGEST_PERIOD_SECONDS * MT_NS_PER_SECOND));
}

mt_status mt_polled_open(const mt_counter *const *counters, size_t count,
                         const mt_group_options *options, void **opened)
{
    (void)options;
    polled_group *group = calloc(1, sizeof *group + count * sizeof(member));
    if (!group)
        return mt_fail_memory();
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&group->stop, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&group->lock, NULL);
    group->generation = mt_process_generation;
    group->period_ns = period_ns_of(counters, count);
    group->count = count;

    mt_status status = MT_OK;
    for (size_t i = 0; i < count && status == MT_OK; i++) {
        group->members[i].counter = counters[i]->data;
        status = advance(group, &group->members[i]);
    }
    if (status == MT_OK)
        *opened = group;
    else
        free(group);
    return status;
}
