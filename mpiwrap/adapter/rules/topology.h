/* What the arguments of a neighbourhood collective say. Blocks of MPI_PROC_NULL count for nothing.
 */
#ifndef MT_ADAPTER_RULES_TOPOLOGY_H
#define MT_ADAPTER_RULES_TOPOLOGY_H

#include "adapter/rules/collective.h"

static inline int64_t mt_neighbor_bytes(mt_action *action, mt_layout layout, mt_neighbor_list list)
{
    if (!layout.count_bytes)
        return mt_layout_bytes(action, layout, list.present);
    return mt_layout_sum_bytes(action, layout, list.count, list.ranks);
}

/* `same_block`: every destination gets the one block of the send buffer. */
static inline mt_action mt_rule_neighbors(bool may_ask, MPI_Comm handle, bool same_block,
                                          mt_layout sent, mt_layout received)
{
    mt_action action = mt_action_empty(may_ask);
    mt_comm *comm = mt_collective_open(&action, MT_OP_NEIGHBOR, handle);
    if (comm && !comm->neighbors && may_ask)
        mt_comm_learn_neighbors(comm, handle);
    if (!comm || !comm->neighbors) {
        action.unsure = true;
        return action;
    }
    mt_neighbor_list destinations = comm->neighbors->destinations;
    action.op.bytes_sent = same_block ? mt_layout_bytes(&action, sent, destinations.present > 0)
                                      : mt_neighbor_bytes(&action, sent, destinations);
    action.op.bytes_received = mt_neighbor_bytes(&action, received, comm->neighbors->sources);
    return action;
}

#endif
