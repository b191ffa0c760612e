#include "export/otf2_messages.h"

#include <stdlib.h>
#include <string.h>

#include "export/otf2_comms.h"
#include "export/otf2_definitions.h"

static int by_bytes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(mt_otf2_cut));
}

static mt_status note_cut(void *context, const mt_message_row *message)
{
    mt_otf2 *otf2 = context;
    bool has_send = mt_selection_has_time(otf2->selection, message->send_ns);
    if (has_send == mt_selection_has_time(otf2->selection, message->receive_ns))
        return MT_OK;
    mt_otf2_cut *cut = mt_array_push(&otf2->cuts);
    if (!cut)
        return mt_fail_memory();
    *cut = (mt_otf2_cut){message->comm,   has_send ? message->send_ns : message->receive_ns,
                         message->sender, message->receiver,
                         message->tag,    has_send};
    return MT_OK;
}

mt_status mt_otf2_find_cuts(mt_otf2 *otf2)
{
    if (otf2->selection->from_ns < 0 && otf2->selection->to_ns == INT64_MAX)
        return MT_OK;
    MT_TRY(mt_export_each_message(otf2->job, note_cut, otf2));
    if (otf2->cuts.count == 0)
        return MT_OK;
    qsort(otf2->cuts.rows, otf2->cuts.count, sizeof(mt_otf2_cut), by_bytes);
    otf2->cut_uses = calloc(otf2->cuts.count, sizeof *otf2->cut_uses);
    return otf2->cut_uses ? MT_OK : mt_fail_memory();
}

/* One call can end several messages of a channel, of which only some are cut. */
static bool take_cut(mt_otf2 *otf2, const mt_otf2_cut *wanted)
{
    const mt_otf2_cut *cuts = otf2->cuts.rows, *end = cuts + otf2->cuts.count;
    const mt_otf2_cut *first =
        otf2->cuts.count ? bsearch(wanted, cuts, otf2->cuts.count, sizeof *cuts, by_bytes) : NULL;
    if (!first)
        return false;
    /* Equal keys always lead to the same row, which counts the uses of them all. */
    size_t *uses = &otf2->cut_uses[first - cuts];
    while (first > cuts && by_bytes(first - 1, wanted) == 0)
        first--;
    return ++*uses <= (size_t)(end - first) && by_bytes(first + *uses - 1, wanted) == 0;
}

static bool is_blocking(const mt_operation *operation)
{
    return operation->row.end_call == operation->row.call;
}

static mt_status post_send(mt_otf2 *otf2, uint64_t time_ns, const mt_operation *operation,
                           const mt_otf2_route *route)
{
    const mt_op_row *row = &operation->row;
    mt_otf2_cut cut = {route->key, operation->post_ns, otf2->source->rank->rank,
                       row->peer,  row->tag,           true};
    if (take_cut(otf2, &cut))
        return mt_hash_at(&otf2->cut_sends, operation->id) ? MT_OK : mt_fail_memory();
    if (is_blocking(operation))
        return mt_otf2_check(otf2, OTF2_EvtWriter_MpiSend(otf2->events, NULL, time_ns, route->peer,
                                                          route->comm, row->tag, row->bytes_sent));
    return mt_otf2_check(otf2, OTF2_EvtWriter_MpiIsend(otf2->events, NULL, time_ns, route->peer,
                                                       route->comm, row->tag, row->bytes_sent,
                                                       operation->id));
}

/* Whether the operation's request is in the export. */
static bool has_request(const mt_otf2 *otf2, const mt_operation *operation)
{
    return !is_blocking(operation) && mt_selection_has_time(otf2->selection, operation->post_ns);
}

static mt_status complete_receive(mt_otf2 *otf2, uint64_t time_ns, const mt_operation *operation,
                                  const mt_otf2_route *route)
{
    const mt_op_row *row = &operation->row;
    mt_otf2_cut cut = {route->key, operation->end_ns, row->peer, otf2->source->rank->rank, row->tag,
                       false};
    if (take_cut(otf2, &cut))
        return MT_OK;
    if (!has_request(otf2, operation))
        return mt_otf2_check(otf2,
                             OTF2_EvtWriter_MpiRecv(otf2->events, NULL, time_ns, route->peer,
                                                    route->comm, row->tag, row->bytes_received));
    return mt_otf2_check(otf2, OTF2_EvtWriter_MpiIrecv(otf2->events, NULL, time_ns, route->peer,
                                                       route->comm, row->tag, row->bytes_received,
                                                       operation->id));
}

/* MPI_Start does not say which collective it starts, so that goes by the pattern. */
static OTF2_CollectiveOp collective_of(const mt_operation *operation)
{
    static const OTF2_CollectiveOp by_kind[] = {
        [MT_OP_BARRIER] = OTF2_COLLECTIVE_OP_BARRIER,
        [MT_OP_ALL_TO_ALL] = OTF2_COLLECTIVE_OP_ALLTOALL,
        [MT_OP_ONE_TO_ALL] = OTF2_COLLECTIVE_OP_BCAST,
        [MT_OP_ALL_TO_ONE] = OTF2_COLLECTIVE_OP_REDUCE,
        [MT_OP_SCAN] = OTF2_COLLECTIVE_OP_SCAN,
    };
    int named = mt_otf2_collective(operation->function);
    return named >= 0 ? named : by_kind[operation->row.kind];
}

static uint32_t root_of(const mt_otf2 *otf2, const mt_op_row *row, const mt_otf2_route *route)
{
    if (row->kind != MT_OP_ONE_TO_ALL && row->kind != MT_OP_ALL_TO_ONE)
        return OTF2_COLLECTIVE_ROOT_NONE;
    if (route->is_inter && row->peer == otf2->source->rank->rank)
        return OTF2_COLLECTIVE_ROOT_SELF;
    if (route->is_inter && row->peer == MT_PEER_NONE)
        return OTF2_COLLECTIVE_ROOT_THIS_GROUP;
    return route->peer < 0 ? OTF2_COLLECTIVE_ROOT_NONE : (uint32_t)route->peer;
}

static mt_status complete_collective(mt_otf2 *otf2, uint64_t time_ns, const mt_operation *operation,
                                     const mt_otf2_route *route)
{
    const mt_op_row *row = &operation->row;
    uint32_t root = root_of(otf2, row, route);
    if (is_blocking(operation))
        return mt_otf2_check(otf2, OTF2_EvtWriter_MpiCollectiveEnd(
                                       otf2->events, NULL, time_ns, collective_of(operation),
                                       route->comm, root, row->bytes_sent, row->bytes_received));
    return mt_otf2_check(otf2,
                         OTF2_EvtWriter_NonBlockingCollectiveComplete(
                             otf2->events, NULL, time_ns, collective_of(operation), route->comm,
                             root, row->bytes_sent, row->bytes_received, operation->id));
}

/* MPI may take a lock later than its call, so the call counts as a request. */
static OTF2_ErrorCode write_locking(mt_otf2 *otf2, uint64_t time_ns, const mt_op_row *row,
                                    const mt_otf2_route *route)
{
    OTF2_RmaWinRef window = mt_otf2_window(otf2, route);
    uint32_t target = route->peer < 0 ? OTF2_UNDEFINED_UINT32 : (uint32_t)route->peer;
    if (row->kind == MT_OP_LOCK)
        return OTF2_EvtWriter_RmaRequestLock(otf2->events, NULL, time_ns, window, target, 0,
                                             row->flags & MT_OP_EXCLUSIVE ? OTF2_LOCK_EXCLUSIVE
                                                                          : OTF2_LOCK_SHARED);
    if (row->kind == MT_OP_UNLOCK)
        return OTF2_EvtWriter_RmaReleaseLock(otf2->events, NULL, time_ns, window, target, 0);
    return OTF2_EvtWriter_RmaSync(otf2->events, NULL, time_ns, window, target,
                                  OTF2_RMA_SYNC_TYPE_MEMORY);
}

typedef enum { SKIP, SEND, RECEIVE, COLLECTIVE, LOCKING } treatment;

static mt_status classify(mt_otf2 *otf2, const mt_op_row *row, mt_otf2_route *route, treatment *as)
{
    bool is_message = row->kind == MT_OP_SEND || row->kind == MT_OP_RECEIVE;
    bool is_collective = row->kind >= MT_OP_BARRIER && row->kind <= MT_OP_SCAN;
    bool is_locking = row->kind >= MT_OP_LOCK && row->kind <= MT_OP_FLUSH;
    *as = SKIP;
    if ((!is_message && !is_collective && !is_locking) ||
        row->flags & (MT_OP_CANCELLED | MT_OP_PAUSED))
        return MT_OK;
    mt_status status = mt_otf2_find_route(otf2, row, route);
    if (status != MT_OK)
        return status == MT_ERR_NOT_FOUND ? MT_OK : status;
    if (is_collective)
        *as = COLLECTIVE;
    else if (is_locking)
        *as = route->peer >= 0 || row->peer == MT_PEER_ANY ? LOCKING : SKIP;
    else if (route->peer >= 0 && row->tag >= 0)
        *as = row->kind == MT_OP_SEND ? SEND : RECEIVE;
    return MT_OK;
}

/* A collective is left out unless this rank's part in it lies wholly in the selection. */
static bool is_whole(const mt_otf2 *otf2, const mt_operation *operation)
{
    return mt_selection_has_time(otf2->selection, operation->post_ns) &&
           mt_selection_has_time(otf2->selection, operation->end_ns);
}

mt_status mt_otf2_post(void *context, uint64_t time_ns, const mt_operation *operation)
{
    mt_otf2 *otf2 = context;
    mt_otf2_route route;
    treatment as;
    MT_TRY(classify(otf2, &operation->row, &route, &as));
    if (as == SEND)
        return post_send(otf2, time_ns, operation, &route);
    if (as == LOCKING)
        return mt_otf2_check(otf2, write_locking(otf2, time_ns, &operation->row, &route));
    if (as == RECEIVE && !is_blocking(operation))
        MT_OTF2_TRY(otf2,
                    OTF2_EvtWriter_MpiIrecvRequest(otf2->events, NULL, time_ns, operation->id));
    if (as == COLLECTIVE && !is_blocking(operation))
        MT_OTF2_TRY(otf2, OTF2_EvtWriter_NonBlockingCollectiveRequest(otf2->events, NULL, time_ns,
                                                                      operation->id));
    if (as == COLLECTIVE && is_blocking(operation) && is_whole(otf2, operation))
        MT_OTF2_TRY(otf2, OTF2_EvtWriter_MpiCollectiveBegin(otf2->events, NULL, time_ns));
    return MT_OK;
}

mt_status mt_otf2_complete(void *context, uint64_t time_ns, const mt_operation *operation)
{
    mt_otf2 *otf2 = context;
    mt_otf2_route route;
    treatment as;
    MT_TRY(classify(otf2, &operation->row, &route, &as));
    if (as == SEND && has_request(otf2, operation) &&
        !mt_hash_find(&otf2->cut_sends, operation->id))
        MT_OTF2_TRY(otf2,
                    OTF2_EvtWriter_MpiIsendComplete(otf2->events, NULL, time_ns, operation->id));
    if (as == RECEIVE)
        return complete_receive(otf2, time_ns, operation, &route);
    if (as == COLLECTIVE && is_whole(otf2, operation))
        return complete_collective(otf2, time_ns, operation, &route);
    return MT_OK;
}
