#include "timeline/match/pair.h"

#include "timeline/waits/dependency.h"

static inline void add_dependency(const mt_pairing *pairing, int32_t rank,
                                  const mt_message_end *waiting, mt_dependency_type type,
                                  int32_t peer, const mt_message_end *cause)
{
    *mt_shuffle_add(pairing->dependencies, rank, mt_dependency) =
        (mt_dependency){.moment = waiting->completed,
                        .peer = peer,
                        .type = type,
                        .is_blocking = mt_moment_ns(waiting->completed) - waiting->blocked_ns ==
                                       mt_moment_ns(waiting->posted),
                        .compute_ns = waiting->compute_ns + waiting->overlap_ns,
                        .length_ns = waiting->blocked_ns,
                        .peer_call = {cause->posted, cause->compute_ns,
                                      waiting->flags & MT_END_PROBE ? 0 : waiting->bytes}};
}

static inline mt_status depend_on_sender(const mt_pairing *pairing, int32_t sender,
                                         const mt_message_end *send, const mt_message_end *receive)
{
    int32_t from_node = pairing->facts[sender].node,
            to_node = pairing->facts[pairing->receiver].node;
    if (receive->completed == MT_NO_MOMENT || sender == pairing->receiver)
        return MT_OK;
    add_dependency(pairing, pairing->receiver, receive, MT_DEPENDENCY_SENDER, sender, send);
    if (from_node == to_node)
        return MT_OK;
    return mt_constraints_add(pairing->constraints, from_node, to_node, mt_moment_ns(send->posted),
                              mt_moment_ns(receive->completed), receive->blocked_ns);
}

/* A standard send needed its receiver only if the receive was posted during the call that ended it.
 * Between nodes, that cannot be told until the clocks are fitted. */
static void depend_on_receiver(const mt_pairing *pairing, int32_t sender,
                               const mt_message_end *send, const mt_message_end *receive)
{
    int32_t receiver = pairing->receiver;
    if (send->completed == MT_NO_MOMENT || send->flags & MT_OP_BUFFERED || sender == receiver)
        return;
    int64_t early_ns = mt_moment_ns(send->completed) - mt_moment_ns(receive->posted);
    if (send->flags & MT_OP_SYNCHRONOUS)
        add_dependency(pairing, sender, send, MT_DEPENDENCY_SYNCHRONOUS_RECEIVER, receiver,
                       receive);
    else if ((early_ns >= 0 && early_ns < send->blocked_ns) ||
             pairing->facts[sender].node != pairing->facts[receiver].node)
        add_dependency(pairing, sender, send, MT_DEPENDENCY_RECEIVER, receiver, receive);
}

mt_status mt_pair_message(const mt_pairing *pairing, int32_t sender, const mt_message_end *send,
                          const mt_message_end *receive)
{
    bool is_ambiguous = (send->flags | receive->flags) & MT_OP_AMBIGUOUS;
    bool has_end = receive->completed != MT_NO_MOMENT;
    pairing->counts->pairs++;
    ++*(is_ambiguous ? &pairing->counts->ambiguous : &pairing->counts->matched);
    *mt_shuffle_add(pairing->pairs, pairing->receiver, mt_message_pair) = (mt_message_pair){
        .order = receive->order,
        .comm = send->comm,
        .sender = sender,
        .tag = send->tag,
        .send_thread = (uint32_t)send->thread | (is_ambiguous ? MT_PAIR_AMBIGUOUS : 0),
        .receive_thread = (uint32_t)receive->thread,
        .bytes = has_end ? receive->bytes : send->bytes,
        .send_ns = mt_moment_ns(send->posted),
        .receive_ns = mt_moment_ns(has_end ? receive->completed : receive->posted),
    };
    if (is_ambiguous)
        return MT_OK;
    depend_on_receiver(pairing, sender, send, receive);
    return depend_on_sender(pairing, sender, send, receive);
}

mt_status mt_pair_probe(const mt_pairing *pairing, int32_t sender, const mt_message_end *send,
                        const mt_message_end *probe)
{
    if ((send->flags | probe->flags) & MT_OP_AMBIGUOUS)
        return MT_OK;
    return depend_on_sender(pairing, sender, send, probe);
}
