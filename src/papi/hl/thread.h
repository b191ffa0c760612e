/* The regions of one thread, kept until the process ends. */
#ifndef MT_PAPI_HL_THREAD_H
#define MT_PAPI_HL_THREAD_H

#include <pthread.h>

#include "base/array.h"
#include "base/hash_map.h"
#include "base/pool.h"
#include "papi/hl/log.h"
#include "papi/hl/settings.h"

/* A sample is the clock's ticks, and then a value for each event. */
enum { MT_HL_TICKS, MT_HL_FIRST_EVENT };

enum { MT_HL_NONE = -1 };

/* The columns of a pass through a region, and of a reading that PAPI_hl_read adds to one. Passes
 * and readings are referred to by their row, or by MT_HL_NONE. */
enum {
    MT_HL_PASS_PARENT,
    MT_HL_PASS_FIRST_READ,
    MT_HL_PASS_NAME, /* an address; 0 until the pass has ended */
    MT_HL_PASS_SAMPLE,
};
enum { MT_HL_READ_NEXT, MT_HL_READ_SAMPLE };

typedef struct {
    const char *name;
    int64_t pass, last_read;
} mt_hl_open_region;

typedef struct {
    const char *key;
} mt_hl_name;

typedef struct mt_hl_thread {
    struct mt_hl_thread *next;
    pthread_mutex_t lock; /* against the report, which another thread may write */
    const mt_hl_settings *settings;
    mt_event_set *set;
    bool is_counting;
    bool was_scaled;

    mt_text_pool *texts;
    MT_HASH_MAP(mt_hl_name) names;
    const char *recent_names[64]; /* by the address of the program's own text */
    mt_hl_log passes, reads;
    MT_ARRAY(mt_hl_open_region) open_regions; /* the innermost last */
    MT_ARRAY(int64_t) start_samples;          /* of the open regions */
    size_t abandoned;                         /* regions that were open at a stop */
    const char *abandoned_name;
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
