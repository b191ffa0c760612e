#include "adapter/track/resume.h"

mt_resumed mt_resume_in(uint64_t handle, const void *frame)
{
    mt_request *request = mt_request_take(handle);
    mt_mirror *mirror = request ? mt_mirror_open(NULL, frame) : NULL;
    mt_request *lost = mirror ? mt_mirror_hold(mirror, request) : request;
    if (lost)
        mt_request_abandon(NULL, lost, MT_OP_FREED | MT_OP_ENDED_UNSEEN);
    return (mt_resumed){mirror, handle, mirror ? request : NULL};
}

mt_request *mt_resumed_take(mt_resumed resumed)
{
    if (!resumed.mirror)
        return NULL;
    mt_request *request = mt_mirror_release(resumed.mirror, resumed.handle);
    mt_mirror_close(resumed.mirror);
    return request;
}

void mt_resumed_conclude(mt_call *call, mt_resumed resumed, int result, const MPI_Status *status)
{
    mt_request *request = mt_resumed_take(resumed);
    if (request && (result == MPI_SUCCESS || mt_error_class(result) == MPI_ERR_TRUNCATE))
        mt_request_finish_slowly(call, request, status, result, false);
    else
        mt_request_keep(call, request, resumed.handle);
}

void mt_resumed_hand_on(mt_call *call, mt_resumed resumed, int result, const MPI_Request *handle)
{
    mt_request *request = mt_resumed_take(resumed);
    if (request)
        mt_request_keep(call, request, result == MPI_SUCCESS ? MT_HANDLE(*handle) : resumed.handle);
}
