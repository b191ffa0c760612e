#include "timeline/scan/one_sided.h"

#include "base/rows.h"
#include "timeline/scan/sites.h"
#include "timeline/waits/dependency.h"
#include "timeline/waits/targets.h"

enum { NOTABLE_PARTS_OF_RUN = 100 };

/* A put, get or accumulate. MPI may take the lock in it, or in the call that completes it. */
typedef struct {
    mt_open_operation open;
    const mt_one_sided_scan *scan;
    mt_dependency lock;
    int64_t bytes;
} posted_access;

static mt_epoch *find_epoch(mt_one_sided_scan *scan, const mt_comm_row *window, int32_t target)
{
    return mt_hash_find(&scan->epochs, {window->id, target});
}

static mt_epoch *epoch_at(mt_one_sided_scan *scan, const mt_comm_row *window, int32_t target)
{
    return mt_hash_at(&scan->epochs, {window->id, target});
}

/* The one whose lock covers the target, or NULL. */
static const mt_epoch *open_epoch(mt_one_sided_scan *scan, const mt_comm_row *window,
                                  int32_t target)
{
    const mt_epoch *epoch = find_epoch(scan, window, target);
    if (!epoch || !epoch->is_open)
        epoch = find_epoch(scan, window, MT_PEER_ANY);
    return epoch && epoch->is_open ? epoch : NULL;
}

static mt_dependency lock_of(const mt_epoch *epoch, const mt_comm_row *window, int32_t target,
                             bool is_late)
{
    return (mt_dependency){
        .peer = target, .lock = {(int64_t)window->key, epoch->asked, epoch->is_exclusive, is_late}};
}

static void add_lock(const mt_calls *calls, mt_dependency lock, const mt_timed_call *call)
{
    lock.type = MT_DEPENDENCY_LOCK;
    lock.moment = call->end;
    lock.compute_ns = mt_call_compute_ns(call);
    lock.length_ns = call->blocked_ns;
    *mt_shuffle_add(calls->dependencies, calls->rank, mt_dependency) = lock;
}

static void add_unlock(const mt_calls *calls, mt_dependency lock, const mt_timed_call *call)
{
    lock.type = MT_DEPENDENCY_UNLOCK;
    lock.moment = call->start;
    lock.compute_ns = call->compute_ns;
    *mt_shuffle_add(calls->dependencies, calls->rank, mt_dependency) = lock;
}

static bool is_slow(const mt_timed_call *call, int64_t bytes)
{
    return call->blocked_ns - MT_ONE_SIDED_LATENCY_NS > bytes;
}

static void add_slow_access(const mt_one_sided_scan *scan, int32_t target,
                            const mt_timed_call *call)
{
    if (target >= 0 && target != scan->calls->rank)
        *mt_shuffle_add(scan->accesses, target, mt_slow_access) =
            (mt_slow_access){call->end, call->blocked_ns, mt_call_compute_ns(call)};
}

static void complete_access(const posted_access *access, const mt_timed_call *call)
{
    if (!call || !is_slow(call, access->bytes))
        return;
    add_lock(access->scan->calls, access->lock, call);
    add_slow_access(access->scan, access->lock.peer, call);
}

static void complete_later(mt_open_operation *operation, const mt_timed_call *call)
{
    complete_access((posted_access *)operation, call);
    free(operation);
}

static mt_status count_bytes(mt_one_sided_scan *scan, const mt_comm_row *window, int32_t target,
                             int64_t bytes)
{
    mt_epoch *own = epoch_at(scan, window, target);
    if (!own)
        return mt_fail_memory();
    own->bytes = mt_plus(own->bytes, bytes);
    mt_epoch *all = find_epoch(scan, window, MT_PEER_ANY);
    if (own->is_listed || !all || !all->is_open)
        return MT_OK;
    own->is_listed = true;
    return MT_APPEND(&all->targets, target);
}

static mt_status take_access(mt_one_sided_scan *scan, const mt_op_row *row,
                             const mt_comm_row *window, const mt_timed_call *call)
{
    const mt_epoch *epoch = row->peer >= 0 ? open_epoch(scan, window, row->peer) : NULL;
    if (!epoch)
        return MT_OK;
    posted_access access = {{complete_later},
                            scan,
                            lock_of(epoch, window, row->peer, true),
                            MAX(MAX(row->bytes_sent, row->bytes_received), 0)};
    MT_TRY(count_bytes(scan, window, row->peer, access.bytes));
    complete_access(&access, call);
    if (row->end_call <= row->call)
        return MT_OK;
    if (row->end_call < scan->calls->count) {
        complete_access(&access, mt_calls_find(scan->calls, row->end_call));
        return MT_OK;
    }
    posted_access *copy = malloc(sizeof *copy);
    if (copy) {
        *copy = access;
        if (mt_calls_await(scan->calls, row->end_call, &copy->open))
            return MT_OK;
    }
    free(copy);
    return mt_fail_memory();
}

static void add_all_members(const mt_one_sided_scan *scan, const mt_comm_row *window,
                            const mt_timed_call *call)
{
    const mt_range_row *range = &scan->calls->profile->members.rows[window->first_range];
    for (const mt_range_row *end = range + window->ranges; range < end; range++)
        for (int32_t i = 0; i < range->count; i++)
            add_slow_access(scan, range->first + i * range->stride, call);
}

/* Some libraries ask every member to lock and unlock. Only a call that had the time for that is
 * held against them all, which keeps the rows in proportion to the run. */
static void synchronise_all(mt_one_sided_scan *scan, const mt_op_row *row,
                            const mt_comm_row *window, const mt_timed_call *call, mt_epoch *all)
{
    int64_t bytes = 0;
    MT_EACH (target, &all->targets)
        bytes = mt_plus(bytes, find_epoch(scan, window, *target)->bytes);
    int64_t asking_ns = (int64_t)window->size * MT_ONE_SIDED_LATENCY_NS;
    if (row->kind != MT_OP_FLUSH && is_slow(call, mt_plus(bytes, asking_ns)))
        add_all_members(scan, window, call);
    else if (is_slow(call, bytes))
        MT_EACH (target, &all->targets)
            add_slow_access(scan, *target, call);
}

static void forget_accesses(mt_one_sided_scan *scan, const mt_comm_row *window, mt_epoch *epoch)
{
    epoch->bytes = 0;
    MT_EACH (target, &epoch->targets) {
        mt_epoch *listed = find_epoch(scan, window, *target);
        listed->bytes = 0;
        listed->is_listed = false;
    }
    epoch->targets.count = 0;
}

static mt_status take_synchronisation(mt_one_sided_scan *scan, const mt_op_row *row,
                                      const mt_comm_row *window, const mt_timed_call *call)
{
    mt_epoch *own = epoch_at(scan, window, row->peer);
    if (!own)
        return mt_fail_memory();
    if (row->kind == MT_OP_LOCK) {
        own->is_open = true;
        own->is_exclusive = row->flags & MT_OP_EXCLUSIVE;
        own->asked = call->start;
    }
    const mt_epoch *locked = open_epoch(scan, window, row->peer);
    if (locked) {
        mt_dependency lock = lock_of(locked, window, row->peer, row->kind != MT_OP_LOCK);
        if (row->kind == MT_OP_UNLOCK)
            add_unlock(scan->calls, lock, call);
        add_lock(scan->calls, lock, call);
    }
    if (row->peer == MT_PEER_ANY)
        synchronise_all(scan, row, window, call, own);
    else if (is_slow(call, own->bytes))
        add_slow_access(scan, row->peer, call);
    /* After a local flush the data may still be on its way. */
    if (!(row->flags & MT_OP_BUFFERED))
        forget_accesses(scan, window, own);
    own->is_open &= row->kind != MT_OP_UNLOCK;
    return MT_OK;
}

mt_status mt_one_sided_scan_take(mt_one_sided_scan *scan, const mt_op_row *row,
                                 const mt_comm_row *window, const mt_timed_call *call)
{
    if (!call || !window || (row->peer < 0 && row->peer != MT_PEER_ANY))
        return MT_OK;
    return row->kind >= MT_OP_LOCK ? take_synchronisation(scan, row, window, call)
                                   : take_access(scan, row, window, call);
}

void mt_one_sided_scan_close(mt_one_sided_scan *scan)
{
    const mt_calls *calls = scan->calls;
    bool knows_locks = scan->epochs.count > 0 || calls->facts->is_cut;
    uint8_t unknown = MT_SITE_EXPOSES | (knows_locks ? 0 : MT_SITE_LOCKS);
    int64_t unknown_ns = 0;
    for (size_t i = 0; i < calls->profile->sites.count; i++)
        if (calls->site_traits[i] & unknown)
            mt_add(&unknown_ns, calls->profile->sites.rows[i].duration_ns);
    calls->facts->has_unknown_epochs =
        unknown_ns > (calls->facts->end_ns - calls->facts->start_ns) / NOTABLE_PARTS_OF_RUN;
    MT_HASH_EACH (epoch, &scan->epochs)
        free(epoch->targets.rows);
    mt_hash_free(&scan->epochs);
}
