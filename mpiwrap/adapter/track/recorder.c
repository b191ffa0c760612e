#include "adapter/track/recorder.h"

#include "runtime/spool/define.h"

bool mt_tracking, mt_threaded;
atomic_bool mt_expects_callbacks;

void mt_expect_callbacks(void)
{
    mt_expects_callbacks = true;
}

/* Open MPI makes C++'s ERRORS_THROW_EXCEPTIONS itself, so it is seen only when it is set. */
void mt_expect_error_handler(MPI_Errhandler handler)
{
#ifdef MPI_ERRORS_ABORT
    if (handler == MPI_ERRORS_ABORT)
        return;
#endif
    if (handler != MPI_ERRORS_ARE_FATAL && handler != MPI_ERRORS_RETURN)
        mt_expect_callbacks();
}

mt_call *mt_plain_begin(const char *function, const void *address, const void *frame)
{
    return mt_call_begin(function, address, frame);
}

void mt_plain_finish(mt_call *call)
{
    if (call)
        mt_call_finish(call);
}

mt_op mt_record_unseen(mt_record_type type, mt_op op)
{
    if (type != MT_RECORD_COMPLETE)
        op.flags |= MT_OP_PAUSED;
    mt_call *outer = mt_own_call;
    if (!outer || !outer->frame)
        return op;
    if (type == MT_RECORD_POST) {
        outer->next_request += (uint64_t)MT_MAX_SLOTS * MT_MAX_SITES;
        op.request = outer->next_request | outer->site.id;
    }
    mt_call_add_paused(outer, type, op);
    if (outer->cursor > outer->limit)
        mt_call_make_room(outer);
    return op;
}

void mt_record_lacks_memory(void)
{
    mt_warn("out of memory while following MPI's handles: some operations are not in the trace");
}
