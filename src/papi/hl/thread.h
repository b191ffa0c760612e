/* The regions of one thread, kept in memory until the process ends. */
#ifndef MT_PAPI_HL_THREAD_H
#define MT_PAPI_HL_THREAD_H

#include <pthread.h>

#include "base/array.h"
#include "base/pool.h"
#include "papi/hl/settings.h"

/* A sample is the clock's ticks, and then a value for each event. */
enum { MT_HL_TICKS, MT_HL_FIRST_EVENT };

enum { MT_HL_NONE = -1 };

/* One pass through a region. The numbers are indices into the thread's arrays, or MT_HL_NONE. */
typedef struct {
    const char *name;
    int64_t parent;
    int64_t first_read : 63;
    uint64_t is_open : 1; /* its sample is still the reading at its beginning */
} mt_hl_region;

typedef struct {
    int64_t region, last_read;
} mt_hl_open_region;

typedef struct mt_hl_thread {
    struct mt_hl_thread *next;
    pthread_mutex_t lock; /* against the report, which another thread may write */
    const mt_hl_settings *settings;
    mt_event_set *set;
    bool is_counting;
    bool was_scaled;

    mt_text_pool *names;
    MT_ARRAY(mt_hl_region) regions;
    MT_ARRAY(int64_t) region_samples;
    MT_ARRAY(int64_t) next_reads; /* for each PAPI_hl_read, the next of the same region */
    MT_ARRAY(int64_t) read_samples;
    MT_ARRAY(mt_hl_open_region) open_regions; /* the innermost last */
} mt_hl_thread;

static inline size_t mt_hl_sample_size(const mt_hl_settings *settings)
{
    return MT_HL_FIRST_EVENT + settings->event_count;
}

/* The caller holds the lock. A call that fails changes no region. */
mt_status mt_hl_thread_begin(mt_hl_thread *thread, const char *name);
mt_status mt_hl_thread_read(mt_hl_thread *thread, const char *name);
mt_status mt_hl_thread_end(mt_hl_thread *thread, const char *name);
/* Frees the counters; the next region opens them again. */
void mt_hl_thread_stop(mt_hl_thread *thread);

#endif
