#include "timeline/waits/locks.h"

enum { KEPT_RELEASES = 16 };

static mt_status keep(mt_locks *locks, const mt_dependency *row, int32_t target,
                      const mt_release *release)
{
    mt_lock *lock = mt_hash_at(locks, {row->lock.window, target});
    mt_releases *releases = !lock                    ? NULL
                            : row->lock.is_exclusive ? &lock->exclusive
                                                     : &lock->shared;
    if (!releases || !mt_ring_push(releases, KEPT_RELEASES))
        return mt_fail_memory();
    *mt_ring_back(releases, 0) = *release;
    return MT_OK;
}

mt_status mt_lock_release(mt_locks *locks, const mt_dependency *row, const mt_release *release)
{
    MT_TRY(keep(locks, row, row->peer, release));
    return row->lock.is_exclusive ? keep(locks, row, MT_PEER_ANY, release) : MT_OK;
}

typedef struct {
    int32_t rank;
    int64_t asked_ns; /* a holder asked no later */
    mt_arrival latest;
} search;

static void look_through(search *found, const mt_releases *releases)
{
    for (size_t age = 0; age < mt_ring_kept(releases); age++) {
        const mt_release *release = mt_ring_back(releases, age);
        if (release->unlock.cause.rank == found->rank || release->asked_ns > found->asked_ns)
            continue;
        if (release->unlock.cause.time_ns > found->latest.cause.time_ns)
            found->latest = release->unlock;
        return;
    }
}

/* A library that locks late lets a rank call unlock before it has the lock. So for the calls after
 * MPI_Win_lock, a holder is one that asked earlier. */
mt_arrival mt_lock_last_holder(const mt_locks *locks, const mt_dependency *row, int32_t rank,
                               int64_t asked_ns)
{
    search found = {rank, row->lock.is_late ? asked_ns : INT64_MAX, MT_NO_ARRIVAL};
    const mt_lock *own = mt_hash_find(locks, {row->lock.window, row->peer});
    if (own)
        look_through(&found, &own->exclusive);
    if (!row->lock.is_exclusive)
        return found.latest;
    const mt_lock *all = mt_hash_find(locks, {row->lock.window, MT_PEER_ANY});
    if (own)
        look_through(&found, &own->shared);
    if (all)
        look_through(&found, &all->shared);
    return found.latest;
}

void mt_locks_free(mt_locks *locks)
{
    MT_HASH_EACH (lock, locks) {
        free(lock->shared.rows);
        free(lock->exclusive.rows);
    }
    mt_hash_free(locks);
}
