#include "adapter/track/comm_key.h"

#include <pthread.h>

#include "adapter/track/recorder.h"

/* Threads may make communicators of one group at once, told apart by their tags alone, so each tag
 * has its own count. Tags this far apart share one, lest a loop over tags use memory without end.
 */
enum { TAG_CLASSES = 1021 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static uint64_t combine(uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
    const uint64_t words[] = {a, b, c, d};
    return mt_spool_checksum(words, sizeof words);
}

uint64_t mt_comm_key_of_child(uint64_t parent_key, int64_t sequence, uint64_t membership)
{
    return combine(parent_key, membership, (uint64_t)sequence, UINT64_MAX);
}

uint64_t mt_comm_count_one(mt_comm_counts *counts, uint64_t which)
{
    pthread_mutex_lock(&lock);
    mt_comm_count *row = mt_hash_at(counts, which);
    uint64_t before = row ? row->count++ : 0;
    pthread_mutex_unlock(&lock);
    if (!row)
        mt_record_lacks_memory();
    return before;
}

uint64_t mt_comm_key_by_count(mt_comm_counts *counts, uint64_t origin, uint64_t membership,
                              uint64_t tag)
{
    uint64_t count = mt_comm_count_one(counts, combine(origin, membership, tag % TAG_CLASSES, 0));
    return combine(origin, membership, tag, count);
}
