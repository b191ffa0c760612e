/* What the arguments of a call on a file say. */
#ifndef MT_ADAPTER_RULES_IO_H
#define MT_ADAPTER_RULES_IO_H

#include "adapter/rules/collective.h"

static inline mt_action mt_rule_file(bool may_ask, mt_op_kind kind, MPI_File handle)
{
    mt_action action = mt_action_empty(may_ask);
    mt_comm *file = mt_action_find(&action, MT_FILE_HANDLE(handle));
    if (!file && may_ask)
        file = mt_comm_adopt_file(handle);
    if (file)
        mt_action_set(&action, kind, file);
    action.file = MT_FILE_HANDLE(handle);
    return action;
}

static inline mt_action mt_rule_write(bool may_ask, MPI_File handle, int64_t count,
                                      MPI_Datatype type)
{
    mt_action action = mt_rule_file(may_ask, MT_OP_WRITE, handle);
    action.op.bytes_sent = mt_action_bytes(&action, count, type);
    return action;
}

/* The status cuts the size down, at the end of the file. */
static inline mt_action mt_rule_read(bool may_ask, MPI_File handle, int64_t count,
                                     MPI_Datatype type)
{
    mt_action action = mt_rule_file(may_ask, MT_OP_READ, handle);
    action.op.bytes_received = mt_action_bytes(&action, count, type);
    return action;
}

#endif
