#include "adapter/track/file_use.h"

/* A call may end several operations, and its time goes to the first. */
static uint64_t take_ticks(const mt_call *call)
{
    static _Thread_local uint64_t taken_start;
    if (call->start == taken_start || call->end < call->start)
        return 0;
    taken_start = call->start;
    return call->end - call->start;
}

void mt_file_use_open(const mt_call *call, uint64_t file, const char *name)
{
    mt_mpi_file_opened(file, name);
    mt_file_use(call, file, MT_MPI_FILE_OPEN);
}

void mt_file_use(const mt_call *call, uint64_t file, mt_mpi_file_use use)
{
    if (call)
        mt_mpi_file_used(file, use, 0, take_ticks(call));
    if (use == MT_MPI_FILE_CLOSE)
        mt_mpi_file_closed(file);
}

void mt_file_use_op(const mt_call *call, uint64_t file, mt_op op)
{
    if (!call)
        return;
    bool has_moved = !(op.flags & (MT_OP_FAILED | MT_OP_CANCELLED));
    if (has_moved && op.kind == MT_OP_WRITE)
        mt_mpi_file_used(file, MT_MPI_FILE_WRITE, op.bytes_sent, take_ticks(call));
    else if (has_moved && op.kind == MT_OP_READ)
        mt_mpi_file_used(file, MT_MPI_FILE_READ, op.bytes_received, take_ticks(call));
    else
        mt_file_use(call, file, MT_MPI_FILE_OTHER);
}
