/* Calls that go on with one posted operation and may end it, but are no Wait or Test: those on a
 * matched message, the end of a split collective, and MPI_Request_free. */
#ifndef MT_ADAPTER_TRACK_RESUME_H
#define MT_ADAPTER_TRACK_RESUME_H

#include "adapter/track/request.h"

#pragma GCC visibility push(hidden)

/* A mirror holds the request during the real call. Without a request it is zero. */
typedef struct {
    mt_mirror *mirror;
    uint64_t handle;
    const mt_request *request; /* to look at before the real call */
} mt_resumed;

mt_resumed mt_resume_in(uint64_t handle, const void *frame);

/* For a call that is about to wait for the operation. */
MT_INLINE mt_resumed mt_resume(mt_call *call, uint64_t handle)
{
    mt_resumed resumed = mt_resume_in(handle, __builtin_dwarf_cfa());
    if (resumed.request)
        mt_request_await(call, resumed.request);
    return resumed;
}

MT_INLINE mt_resumed mt_resume_message(mt_call *call, const MPI_Message *message)
{
    if (!message || *message == MPI_MESSAGE_NO_PROC)
        return (mt_resumed){0};
    return mt_resume(call, MT_HANDLE(*message));
}

/* One of these three follows the real call. The first gives the caller the request, or NULL. */
mt_request *mt_resumed_take(mt_resumed resumed);

/* After MPI_Mrecv, or the end of a split collective. */
void mt_resumed_conclude(mt_call *call, mt_resumed resumed, int result, const MPI_Status *status);

/* After MPI_Imrecv. */
void mt_resumed_hand_on(mt_call *call, mt_resumed resumed, int result, const MPI_Request *handle);

#pragma GCC visibility pop

#endif
