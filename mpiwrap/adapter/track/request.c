#include "adapter/track/request.h"

/* MPICH has an array of finished requests, one for each kind of operation. */
static void learn_span(void)
{
#ifdef MPI_ABI
    enum { FIRST_OF_MPICH = 0x6c000001, LAST_OF_MPICH = 0x6c000010 };
    if (PMPI_Request_toint(mt_finished_request) == FIRST_OF_MPICH)
        mt_finished_span =
            MT_HANDLE(PMPI_Request_fromint(LAST_OF_MPICH)) - MT_HANDLE(mt_finished_request);
#endif
}

void mt_request_learn_finished_on(MPI_Comm comm)
{
    static atomic_flag has_learnt = ATOMIC_FLAG_INIT;
    if (comm == MPI_COMM_NULL || atomic_flag_test_and_set(&has_learnt))
        return;
    MPI_Request requests[2];
    for (int i = 0; i < 2; i++)
        PMPI_Isend(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, comm, &requests[i]);
    if (requests[0] == requests[1]) {
        mt_finished_request = requests[0];
        learn_span();
    }
    for (int i = 0; i < 2; i++)
        PMPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}

void mt_request_learn_finished(void)
{
    mt_request_learn_finished_on(MPI_COMM_SELF);
}

static void release(mt_request *request)
{
    for (mt_request *partner; request; request = partner) {
        partner = request->partner;
        mt_ranks_release(request->sources);
        mt_request_recycle(mt_own_requests, request);
    }
}

static void record_end(mt_call *call, const mt_request *request, mt_op *op)
{
    mt_record_op(call, MT_RECORD_COMPLETE, op);
    if (mt_request_is_on_file(request))
        mt_file_use_op(call, request->file, *op);
}

static void end_without_status(mt_call *call, mt_request *request, uint16_t flags)
{
    mt_op op = request->op;
    op.flags |= flags;
    op.bytes_received = 0;
    if (op.peer == MT_PEER_ANY || op.tag == MT_TAG_ANY)
        op.flags |= MT_OP_AMBIGUOUS;
    record_end(call, request, &op);
}

static void end_with_status(mt_call *call, mt_request *request, const MPI_Status *status, int error)
{
    mt_op op = mt_request_outcome(request, status);
    op.flags |= error == MPI_SUCCESS ? 0 : MT_OP_FAILED;
    record_end(call, request, &op);
}

/* The status of MPI_Isendrecv is that of some earlier request in MPICH 4.0 to 5.0, and its kin. */
static bool is_blind_exchange(const mt_request *request)
{
#ifdef OPEN_MPI
    (void)request;
    return false;
#else
    return request->partner && request->partner->op.kind <= MT_OP_SEND;
#endif
}

static void end_exchange(mt_call *call, mt_request *request)
{
    for (; request; request = request->partner) {
        if (request->active)
            end_without_status(call, request, request->op.kind == MT_OP_RECEIVE ? MT_OP_FREED : 0);
        request->active = false;
    }
}

void mt_request_complete(mt_call *call, mt_request *request, const MPI_Status *status, int error)
{
    bool told = status && (error == MPI_SUCCESS || mt_error_class(error) == MPI_ERR_TRUNCATE);
    uint16_t flags = MT_OP_FREED | (error == MPI_SUCCESS ? MT_OP_ENDED_UNSEEN : MT_OP_FAILED);
    if (told && is_blind_exchange(request)) {
        end_exchange(call, request);
        return;
    }
    for (; request; request = request->partner) {
        if (request->active && told)
            end_with_status(call, request, status, error);
        else if (request->active)
            end_without_status(call, request, flags);
        request->active = false;
    }
}

void mt_request_abandon(mt_call *call, mt_request *request, uint16_t flags)
{
    for (mt_request *part = request; part; part = part->partner)
        if (part->active)
            end_without_status(call, part, flags);
    release(request);
}

void mt_request_finish_slowly(mt_call *call, mt_request *request, const MPI_Status *status,
                              int error, bool lives_on)
{
    mt_request_complete(call, request, status, error);
    if (lives_on)
        mt_request_keep(call, request, request->handle);
    else
        release(request);
}

/* Making a persistent collective is one collective call; its starts have their own order. */
static void give_own_order(mt_call *call, mt_action *action)
{
    mt_action_take_place(action);
    mt_op making = action->op;
    making.kind = MT_OP_MANAGE;
    making.peer = MT_PEER_NONE;
    making.bytes_sent = making.bytes_received = 0;
    mt_record_op(call, MT_RECORD_DONE, &making);
    action->op.comm = mt_comm_define_persistent(mt_action_origin(action), action->op.kind);
    action->op.sequence = -1;
    if (action->op.comm == MT_COMM_NONE)
        action->op.kind = MT_OP_NONE;
}

void mt_request_persist(mt_call *call, mt_action action, MPI_Request handle)
{
    mt_mirrors_expect_inactive();
    if (action.ordered)
        give_own_order(call, &action);
    mt_request *request = mt_request_make(&action, NULL);
    if (request) {
        request->persistent = true;
        request->has_status = !(action.op.flags & MT_OP_PARTITIONED);
    }
    mt_request_keep(call, request, MT_HANDLE(handle));
}
