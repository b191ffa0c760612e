#include "timeline/scan/collectives.h"

#include "base/bisect.h"
#include "base/rows.h"
#include "timeline/clocks/collectives.h"
#include "timeline/scan/sites.h"
#include "timeline/waits/dependency.h"

enum { SEQUENCES_A_BUCKET = 64 };

/* What is written when the collective completes. */
typedef struct {
    mt_open_operation open;
    const mt_collective_scan *scan;
    mt_dependency enter;
    bool bounds_clocks;
    int32_t site;
    int64_t bytes;
    const mt_neighbor_row *sources, *sources_end; /* whose data it takes */
} posted_collective;

static int compare_neighbors(const void *left, const void *right)
{
    const mt_neighbor_row *a = left, *b = right;
    return a->comm != b->comm ? MT_ORDER(a->comm, b->comm) : MT_ORDER(a->source, b->source);
}

static void add_neighbor(const mt_calls *calls, int32_t rank, mt_dependency_type type, int32_t peer,
                         const mt_comm_row *comm)
{
    *mt_shuffle_add(calls->dependencies, rank, mt_dependency) = (mt_dependency){
        MT_BEFORE_ALL_CALLS, peer, type, .collective = {.comm = (int64_t)comm->key}};
}

void mt_collective_scan_open(mt_collective_scan *scan, mt_profile *profile)
{
    const mt_calls *calls = scan->calls;
    MT_SORT(&profile->neighbors, compare_neighbors);
    MT_EACH (row, &profile->neighbors) {
        const mt_comm_row *comm = mt_profile_comm(profile, row->comm);
        if (!comm || row->source < 0 || row->source == calls->rank)
            continue;
        add_neighbor(calls, calls->rank, MT_DEPENDENCY_SOURCE, row->source, comm);
        add_neighbor(calls, row->source, MT_DEPENDENCY_DESTINATION, calls->rank, comm);
    }
}

/* The first of the sorted neighbours whose communicator's id is at least this. */
static const mt_neighbor_row *neighbors_from(const mt_profile *profile, uint64_t comm)
{
    size_t low = MT_BISECT(i, 0, profile->neighbors.count, profile->neighbors.rows[i].comm < comm);
    return profile->neighbors.count ? &profile->neighbors.rows[low] : NULL;
}

/* Whether the local group of an intercommunicator begins with a later rank than the remote one. */
static bool is_second_side(const mt_profile *profile, const mt_comm_row *comm)
{
    if (comm->remote_size == 0)
        return false;
    const mt_range_row *local = &profile->members.rows[comm->first_range], *remote = local;
    for (int64_t passed = 0; passed < comm->size; remote++)
        passed += remote->count;
    return local->first > remote->first;
}

static void change_comm(mt_collective_scan *scan, const mt_comm_row *comm)
{
    const mt_profile *profile = scan->calls->profile;
    scan->comm = comm;
    scan->is_second_side = is_second_side(profile, comm);
    scan->sources = neighbors_from(profile, comm->id);
    scan->sources_end = neighbors_from(profile, (uint64_t)comm->id + 1);
}

static bool bounds_clocks(const mt_collective_scan *scan, const mt_op_row *row,
                          const mt_timed_call *call)
{
    bool has_data = row->bytes_sent > 0 || row->bytes_received > 0;
    bool orders = row->kind == MT_OP_BARRIER ||
                  (has_data && scan->calls->site_traits[call->site] & MT_SITE_ORDERS);
    return orders && !scan->comm->remote_size && !(row->flags & MT_OP_FAILED) &&
           row->sequence >= 0 && mt_collective_is_sampled(row->sequence, scan->comm->size);
}

/* `part` tells apart the instances of one neighbourhood collective, which has one for each rank's
 * data. */
static void add_interval(const posted_collective *posted, const mt_timed_call *call, int64_t part,
                         bool gives, bool takes)
{
    const mt_dependency *enter = &posted->enter;
    uint64_t comm =
        (uint64_t)enter->collective.comm + (uint64_t)part * UINT64_C(0xd1342543de82ef95);
    uint64_t sequence = (uint64_t)enter->collective.sequence;
    int32_t bucket = (int32_t)((comm + sequence / SEQUENCES_A_BUCKET) % MT_INTERVAL_BUCKETS);
    int64_t enter_ns = mt_moment_ns(enter->moment), leave_ns = mt_moment_ns(call->end);
    *mt_shuffle_add(posted->scan->intervals, bucket, mt_collective_interval) =
        (mt_collective_interval){(int64_t)(comm + sequence * UINT64_C(0x9e3779b97f4a7c15)),
                                 enter_ns,
                                 leave_ns,
                                 MIN(call->blocked_ns, leave_ns - enter_ns),
                                 posted->scan->calls->facts->node,
                                 gives,
                                 takes};
}

static void add_intervals(const posted_collective *posted, const mt_timed_call *call)
{
    int32_t rank = posted->scan->calls->rank;
    mt_op_kind kind = posted->enter.op_kind;
    bool is_root = posted->enter.peer == rank;
    if (kind != MT_OP_NEIGHBOR) {
        add_interval(posted, call, 0, kind != MT_OP_ONE_TO_ALL || is_root,
                     kind != MT_OP_ALL_TO_ONE || is_root);
        return;
    }
    add_interval(posted, call, rank, true, false);
    for (const mt_neighbor_row *row = posted->sources; row != posted->sources_end; row++)
        if (row->source >= 0)
            add_interval(posted, call, row->source, false, true);
}

static inline void leave(const posted_collective *posted, const mt_timed_call *call)
{
    const mt_calls *calls = posted->scan->calls;
    if (!call)
        return;
    mt_timed_call joined;
    mt_call_count_message(call, posted->bytes);
    if (mt_call_resumes(call, posted->site, posted->enter.moment))
        call = mt_calls_join(calls, posted->enter.moment, posted->enter.compute_ns, call, &joined);
    mt_dependency *row = mt_shuffle_add(calls->dependencies, calls->rank, mt_dependency);
    *row = posted->enter;
    row->type = MT_DEPENDENCY_LEAVE;
    row->moment = call->end;
    row->compute_ns = mt_call_compute_ns(call);
    row->length_ns = call->blocked_ns;
    if (posted->bounds_clocks && call->has_span)
        add_intervals(posted, call);
}

static void leave_later(mt_open_operation *operation, const mt_timed_call *call)
{
    leave((posted_collective *)operation, call);
    free(operation);
}

static mt_status await_end(mt_calls *calls, const posted_collective *posted, int64_t end_call)
{
    posted_collective *copy = malloc(sizeof *copy);
    if (copy) {
        *copy = *posted;
        if (mt_calls_await(calls, end_call, &copy->open))
            return MT_OK;
    }
    free(copy);
    return mt_fail_memory();
}

static bool has_unknown_sources(const mt_collective_scan *scan, const mt_op_row *row)
{
    return row->kind == MT_OP_NEIGHBOR && scan->sources == scan->sources_end &&
           (row->bytes_received > 0 || !mt_table_is_measured(&scan->calls->profile->neighbors));
}

mt_status mt_collective_scan_take(mt_collective_scan *scan, const mt_op_row *row,
                                  const mt_comm_row *comm, const mt_timed_call *call)
{
    mt_calls *calls = scan->calls;
    if (!call || !comm || row->flags & MT_OP_AMBIGUOUS)
        return MT_OK;
    int32_t members = (int32_t)MIN((int64_t)comm->size + comm->remote_size, MT_MAX_RANKS);
    if (members < 2)
        return MT_OK;
    if (comm != scan->comm)
        change_comm(scan, comm);
    uint8_t kind = row->kind;
    if (has_unknown_sources(scan, row)) {
        calls->facts->has_unknown_neighbors = true;
        kind = MT_OP_UNKNOWN_NEIGHBORS;
    }
    posted_collective posted = {
        {leave_later},
        scan,
        {call->start,
         row->peer,
         MT_DEPENDENCY_ENTER,
         kind,
         {scan->is_second_side},
         comm->remote_size > 0,
         call->compute_ns,
         0,
         .collective = {(int64_t)comm->key, row->sequence, members, comm->own_rank}},
        scan->intervals && kind == row->kind && bounds_clocks(scan, row, call),
        call->site,
        MAX(row->bytes_sent, row->bytes_received),
        scan->sources,
        row->bytes_received > 0 ? scan->sources_end : scan->sources};
    *mt_shuffle_add(calls->dependencies, calls->rank, mt_dependency) = posted.enter;
    if (row->end_call >= calls->count)
        return await_end(calls, &posted, row->end_call);
    if (row->end_call >= row->call)
        leave(&posted, mt_calls_find(calls, row->end_call));
    return MT_OK;
}
