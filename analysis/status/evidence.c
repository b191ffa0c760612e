#include "status/evidence.h"

#include <string.h>
#include <strings.h>

enum { EAGER_BYTES = 4000 }; /* what MPI libraries send without waiting for the receiver */

static int to_peer(const void *key, const void *row)
{
    return MT_ORDER(*(const int32_t *)key, ((const mt_snapshot_traffic *)row)->peer);
}

static mt_snapshot_traffic traffic_with(const mt_snapshot *snapshot, int32_t rank, int32_t peer)
{
    const mt_snapshot_rank *row = &snapshot->ranks.rows[rank];
    const mt_snapshot_traffic *found =
        row->traffics ? bsearch(&peer, &snapshot->traffic.rows[row->first_traffic], row->traffics,
                                sizeof *found, to_peer)
                      : NULL;
    return found ? *found : (mt_snapshot_traffic){0};
}

static bool takes(const mt_snapshot_op *receive, int32_t sender, const mt_snapshot_op *send)
{
    return (receive->kind == MT_OP_RECEIVE || receive->kind == MT_OP_PROBE) &&
           (receive->peer == sender || receive->peer == MT_PEER_ANY) &&
           (receive->tag == send->tag || receive->tag == MT_TAG_ANY) && receive->comm == send->comm;
}

static bool is_awaited(const mt_snapshot *snapshot, int32_t sender, const mt_snapshot_op *send)
{
    MT_EACH_THREAD (thread, snapshot, send->peer)
        MT_EACH_OP (op, snapshot, thread)
            if (takes(op, sender, send))
                return true;
    return false;
}

/* The messages from one rank to another. */
typedef struct {
    bool is_counted;
    int64_t unreceived; /* posted, and not in a receive that has returned */
    int64_t unwanted;   /* sends being waited on that no waiting receive takes */
    int64_t wanted;     /* receives being waited on that name the sender */
    bool is_offered;    /* a send that the given receive takes is being waited on */
} channel;

static channel survey(const mt_snapshot *snapshot, int32_t sender, int32_t receiver,
                      const mt_snapshot_op *receive)
{
    channel found = {
        .is_counted =
            snapshot->ranks.rows[sender].has_traffic && snapshot->ranks.rows[receiver].has_traffic,
        .unreceived = mt_minus(traffic_with(snapshot, sender, receiver).sent,
                               traffic_with(snapshot, receiver, sender).received),
    };
    MT_EACH_THREAD (thread, snapshot, sender)
        MT_EACH_OP (op, snapshot, thread) {
            if (op->kind != MT_OP_SEND || op->peer != receiver)
                continue;
            /* A blocking send enters the totals only when it returns. */
            found.unreceived = mt_plus(found.unreceived, op->site == thread->site);
            found.unwanted += receive && !is_awaited(snapshot, sender, op);
            found.is_offered |= receive && takes(receive, sender, op);
        }
    MT_EACH_THREAD (thread, snapshot, receiver)
        MT_EACH_OP (op, snapshot, thread)
            found.wanted += op->kind != MT_OP_SEND && op->peer == sender;
    return found;
}

static bool is_eager(const mt_snapshot *snapshot, const mt_snapshot_op *send)
{
    const char *function = mt_snapshot_function(snapshot, send->site);
    return !strcasestr(function, "ssend") &&
           (send->bytes <= EAGER_BYTES || strcasestr(function, "bsend"));
}

mt_message_state mt_evidence_weigh(const mt_snapshot *snapshot, int32_t rank,
                                   const mt_snapshot_op *op)
{
    if (op->kind == MT_OP_SEND) {
        channel out = survey(snapshot, rank, op->peer, NULL);
        if ((out.is_counted && out.unreceived <= 0) || is_awaited(snapshot, rank, op))
            return MT_MESSAGE_MATCHED;
        return is_eager(snapshot, op) ? MT_MESSAGE_LIKELY : MT_MESSAGE_OWED;
    }
    channel in = survey(snapshot, op->peer, rank, op);
    if (!in.is_counted)
        return in.is_offered ? MT_MESSAGE_MATCHED : MT_MESSAGE_OWED;
    if (mt_minus(in.unreceived, in.unwanted) < in.wanted)
        return MT_MESSAGE_OWED;
    return in.is_offered ? MT_MESSAGE_MATCHED : MT_MESSAGE_LIKELY;
}
