/* What MPI reports about a finished call, read without the chance of raising an error. */
#ifndef MT_ADAPTER_TRACK_STATUS_H
#define MT_ADAPTER_TRACK_STATUS_H

#include "adapter/track/members.h"

/* The fields of a status are part of each library's binary interface. */
MT_INLINE int64_t mt_status_bytes(const MPI_Status *status)
{
#if defined(OPEN_MPI)
    return (int64_t)status->_ucount;
#elif defined(MPICH)
    return (int64_t)((uint64_t)((uint32_t)status->count_hi_and_cancelled >> 1) << 32 |
                     (uint32_t)status->count_lo);
#else
    MPI_Count bytes = 0;
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes;
#endif
}

MT_INLINE bool mt_status_is_cancelled(const MPI_Status *status)
{
#if defined(OPEN_MPI)
    return status->_cancelled;
#elif defined(MPICH)
    return status->count_hi_and_cancelled & 1;
#else
    int cancelled = 0;
    PMPI_Test_cancelled(status, &cancelled);
    return cancelled;
#endif
}

/* Gives a receive or probe its real source and tag. */
MT_INLINE void mt_status_resolve(const MPI_Status *status, mt_rank_map sources, mt_op *op)
{
    if (op->flags & MT_OP_WILDCARD) {
        if (op->peer == MT_PEER_ANY && status->MPI_SOURCE >= 0)
            op->peer = mt_ranks_world_rank(sources, status->MPI_SOURCE);
        if (status->MPI_TAG >= 0)
            op->tag = status->MPI_TAG;
    }
}

/* Puts in `op` what only its end can tell. */
MT_INLINE void mt_status_apply(const MPI_Status *status, mt_rank_map sources, mt_op *op)
{
    if (op->kind == MT_OP_RECEIVE || op->kind == MT_OP_PROBE)
        mt_status_resolve(status, sources, op);
    /* Open MPI gives the whole size of a truncated message, and none for a read of nothing. */
    if ((op->kind == MT_OP_RECEIVE || op->kind == MT_OP_READ) &&
        (uint64_t)mt_status_bytes(status) < (uint64_t)op->bytes_received)
        op->bytes_received = mt_status_bytes(status);
}

/* Open MPI's own codes are classes, and it raises an error if asked about one that a callback made
 * up. */
static inline int mt_error_class(int code)
{
#ifndef OPEN_MPI
    PMPI_Error_class(code, &code);
#endif
    return code;
}

#endif
