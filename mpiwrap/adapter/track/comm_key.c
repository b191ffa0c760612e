#include "adapter/track/comm_key.h"

#include <pthread.h>
#include <stdlib.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "adapter/track/recorder.h"

/* Threads may make communicators of one group at once, told apart by their tags alone, so each tag
 * has its own count. Tags this far apart share one, lest a loop over tags use memory without end.
 */
enum { TAG_CLASSES = 1021 };

struct mt_comm_counts {
    uint64_t which, count;
    UT_hash_handle hh;
};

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

static uint64_t count_one(mt_comm_counts **counts, uint64_t which)
{
    mt_comm_counts *found;
    HASH_FIND(hh, *counts, &which, sizeof which, found);
    if (found)
        return ++found->count;
    found = calloc(1, sizeof *found);
    if (found) {
        found->which = which;
        HASH_ADD(hh, *counts, which, sizeof which, found);
    }
    if (!found || !found->hh.tbl) {
        free(found);
        mt_record_lacks_memory();
    }
    return 0;
}

uint64_t mt_comm_key_by_count(mt_comm_counts **counts, uint64_t origin, uint64_t membership,
                              uint64_t tag)
{
    pthread_mutex_lock(&lock);
    uint64_t count = count_one(counts, combine(origin, membership, tag % TAG_CLASSES, 0));
    pthread_mutex_unlock(&lock);
    return combine(origin, membership, tag, count);
}

void mt_comm_counts_free(mt_comm_counts **counts)
{
    mt_comm_counts *count = *counts;
    HASH_CLEAR(hh, *counts);
    while (count) {
        mt_comm_counts *next = count->hh.next;
        free(count);
        count = next;
    }
}
