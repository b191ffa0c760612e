/* Says whose unlocking a call may have needed. Calls come in time order. */
#ifndef MT_TIMELINE_WAITS_LOCKS_H
#define MT_TIMELINE_WAITS_LOCKS_H

#include "base/hash_map.h"
#include "timeline/waits/dependency.h"
#include "timeline/waits/need.h"

typedef struct {
    mt_arrival unlock;
    int64_t asked_ns; /* when its lock call started */
} mt_release;

typedef MT_RING(mt_release) mt_releases;

/* The latest releases of a target's lock. Under MT_PEER_ANY, the shared ones are those of
 * MPI_Win_unlock_all, and the exclusive ones those of every target. */
typedef struct {
    struct {
        int64_t window, target;
    } key;
    mt_releases shared, exclusive;
} mt_lock;

/* Zero is the empty one. */
typedef MT_HASH_MAP(mt_lock) mt_locks;

mt_status mt_lock_release(mt_locks *locks, const mt_dependency *row, const mt_release *release);

/* The latest release of a lock that conflicts with the row's, which `rank` asked for at asked_ns.
 */
mt_arrival mt_lock_last_holder(const mt_locks *locks, const mt_dependency *row, int32_t rank,
                               int64_t asked_ns);
void mt_locks_free(mt_locks *locks);

#endif
