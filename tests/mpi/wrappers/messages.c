/* Rank 0 sends to rank 1 in every way that MPI has, each way under a tag of its own. */
#include "common.h"

enum {
    MODES = 1,
    EXCHANGE,
    WILDCARD,
    DERIVED,
    MATCHED,
    PERSISTENT,
    CANCELLED,
    FREED,
    TINY,
    FREED_WILDCARD,
    COMPLETION = 20, /* and the next eight */
};

enum { MANY = 100, TINY_COUNT = 1000 };

static void send(int bytes, int tag)
{
    MPI_Send(out, bytes, MPI_BYTE, 1, tag, WORLD);
}

static void receive(int source, int tag)
{
    MPI_Recv(in, ROOM, MPI_BYTE, source, tag, WORLD, MPI_STATUS_IGNORE);
}

static void modes(void)
{
    static char attached[1024 + 2 * MPI_BSEND_OVERHEAD];
    MPI_Request requests[8];
    for (int i = 0; rank == 1 && i < 8; i++)
        MPI_Irecv(in + 16 * i, 16, MPI_BYTE, 0, MODES, WORLD, &requests[i]);
    MPI_Barrier(WORLD);
    if (rank == 0) {
        MPI_Buffer_attach(attached, sizeof attached);
        MPI_Send(out, 1, MPI_BYTE, 1, MODES, WORLD);
        MPI_Ssend(out, 2, MPI_BYTE, 1, MODES, WORLD);
        MPI_Bsend(out, 3, MPI_BYTE, 1, MODES, WORLD);
        MPI_Rsend(out, 4, MPI_BYTE, 1, MODES, WORLD);
        MPI_Isend(out, 5, MPI_BYTE, 1, MODES, WORLD, &requests[0]);
        MPI_Issend(out, 6, MPI_BYTE, 1, MODES, WORLD, &requests[1]);
        MPI_Ibsend(out, 7, MPI_BYTE, 1, MODES, WORLD, &requests[2]);
        MPI_Irsend(out, 8, MPI_BYTE, 1, MODES, WORLD, &requests[3]);
    }
    MPI_Waitall(rank == 0 ? 4 : 8, requests, MPI_STATUSES_IGNORE);
}

static void exchange(void)
{
    MPI_Sendrecv(out, 10 + rank, MPI_INT, 1 - rank, EXCHANGE, in, 100, MPI_INT, MPI_ANY_SOURCE,
                 EXCHANGE, WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(in, 3, MPI_DOUBLE, 1 - rank, EXCHANGE, 1 - rank, EXCHANGE, WORLD,
                         MPI_STATUS_IGNORE);
    MPI_Sendrecv(out, 1, MPI_SHORT, rank == 0 ? 1 : MPI_PROC_NULL, EXCHANGE, in, 1, MPI_SHORT,
                 rank == 1 ? 0 : MPI_PROC_NULL, EXCHANGE, WORLD, MPI_STATUS_IGNORE);
}

static void wildcards(void)
{
    MPI_Request request;
    MPI_Status status;
    for (int bytes = 0; rank == 0 && bytes < 4; bytes++)
        send(bytes, WILDCARD);
    if (rank == 1) {
        MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
        receive(MPI_ANY_SOURCE, WILDCARD);
        receive(0, MPI_ANY_TAG);
        MPI_Irecv(in, ROOM, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
        MPI_Recv(in + 16, 16, MPI_BYTE, 0, WILDCARD, WORLD, &status);
        CHECK(status.MPI_SOURCE == 0 && status.MPI_TAG == WILDCARD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

/* Each type is freed in flight, and the next one gets its handle. */
static void derived(void)
{
    for (int blocks = 1; blocks <= 3; blocks++) {
        MPI_Datatype vector, copy;
        MPI_Request request;
        MPI_Type_vector(blocks, 2, 5, MPI_INT, &vector);
        MPI_Type_commit(&vector);
        MPI_Type_dup(vector, &copy);
        if (rank == 0)
            MPI_Issend(out, 10, blocks == 2 ? copy : vector, 1, DERIVED, WORLD, &request);
        else
            MPI_Irecv(in, 20, vector, 0, DERIVED, WORLD, &request);
        MPI_Type_free(&vector);
        MPI_Type_free(&copy);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

/* The messages are received in the opposite order to that in which they were matched. */
static void matched(void)
{
    MPI_Message first, second;
    MPI_Request request;
    for (int bytes = 1; rank == 0 && bytes <= 3; bytes++)
        send(bytes, MATCHED);
    if (rank == 1) {
        MPI_Mprobe(MPI_ANY_SOURCE, MATCHED, WORLD, &first, MPI_STATUS_IGNORE);
        for (int found = 0; !found;)
            MPI_Improbe(0, MPI_ANY_TAG, WORLD, &found, &second, MPI_STATUS_IGNORE);
        for (int found = 0; !found;)
            MPI_Iprobe(0, MATCHED, WORLD, &found, MPI_STATUS_IGNORE);
        receive(0, MATCHED);
        MPI_Imrecv(in, ROOM, MPI_BYTE, &second, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Mrecv(in, ROOM, MPI_BYTE, &first, MPI_STATUS_IGNORE);
    }
}

static void persistent(void)
{
    MPI_Request requests[3];
    if (rank == 0) {
        MPI_Send_init(out, 1, MPI_INT, 1, PERSISTENT, WORLD, &requests[0]);
        MPI_Ssend_init(out, 2, MPI_INT, 1, PERSISTENT, WORLD, &requests[1]);
    } else {
        MPI_Recv_init(in, 4, MPI_INT, MPI_ANY_SOURCE, PERSISTENT, WORLD, &requests[0]);
        MPI_Recv_init(in + 16, 4, MPI_INT, 0, PERSISTENT, WORLD, &requests[1]);
    }
    MPI_Send_init(out, 1, MPI_INT, MPI_PROC_NULL, PERSISTENT, WORLD, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE); /* inactive */
    for (int round = 0; round < 3; round++) {
        MPI_Start(&requests[0]);
        MPI_Startall(2, &requests[1]);
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    }
    for (int i = 0; i < 3; i++)
        MPI_Request_free(&requests[i]);
}

static void cancelled(void)
{
    MPI_Request requests[2];
    for (int i = 0; rank == 1 && i < 2; i++) {
        MPI_Irecv(in, 1, MPI_BYTE, 0, CANCELLED, WORLD, &requests[i]);
        MPI_Cancel(&requests[i]);
    }
    if (rank == 1) {
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        MPI_Request_free(&requests[1]);
    }
    MPI_Barrier(WORLD);
    if (rank == 0)
        send(9, CANCELLED);
    else
        receive(0, CANCELLED);
}

static void freed(int tag, int source)
{
    static char kept[2][16];
    MPI_Request request;
    if (rank == 0)
        MPI_Issend(out, 1, MPI_BYTE, 1, tag, WORLD, &request);
    else
        MPI_Irecv(kept[tag == FREED], 16, MPI_BYTE, source, tag, WORLD, &request);
    MPI_Request_free(&request);
    if (rank == 0)
        send(2, tag);
    else
        receive(0, tag);
}

static void tiny(void)
{
    static MPI_Request requests[2 * TINY_COUNT];
    for (int i = 0; i < TINY_COUNT; i++) {
        MPI_Irecv(in, 1, MPI_BYTE, MPI_PROC_NULL, TINY, WORLD, &requests[2 * i]);
        if (rank == 0)
            MPI_Isend(out, i % 7, MPI_BYTE, 1, TINY, WORLD, &requests[2 * i + 1]);
        else
            MPI_Irecv(in + 8 * i, 8, MPI_BYTE, 0, TINY, WORLD, &requests[2 * i + 1]);
    }
    MPI_Waitall(2 * TINY_COUNT, requests, MPI_STATUSES_IGNORE);
}

/* Returns how many requests it completed. */
static int complete(int form, MPI_Request *requests, int done, MPI_Status *statuses)
{
    int flag = 0, index, count = 0, indices[MANY];
    switch (form) {
    case 0:
        return MPI_Wait(&requests[MANY - 1 - done], statuses) == MPI_SUCCESS;
    case 1:
        return MPI_Waitall(MANY, requests, statuses) == MPI_SUCCESS ? MANY : 0;
    case 2:
        return MPI_Waitany(MANY, requests, &index, statuses) == MPI_SUCCESS;
    case 3:
        MPI_Waitsome(MANY, requests, &count, indices, statuses);
        return count;
    case 4:
        MPI_Test(&requests[MANY - 1 - done], &flag, statuses);
        return flag;
    case 5:
        MPI_Testall(MANY, requests, &flag, statuses);
        return flag * MANY;
    case 6:
        MPI_Testany(MANY, requests, &index, &flag, statuses);
        return flag;
    case 7:
        MPI_Testsome(MANY, requests, &count, indices, statuses);
        return count;
    default:
        MPI_Request_get_status(requests[done], &flag, statuses);
        if (flag)
            MPI_Request_free(&requests[done]);
        return flag;
    }
}

static void completion(int form, MPI_Status *statuses)
{
    MPI_Request requests[MANY];
    for (int i = 0; i < MANY; i++) {
        if (rank == 0)
            MPI_Issend(out, i, MPI_BYTE, 1, COMPLETION + form, WORLD, &requests[i]);
        else
            MPI_Irecv(in + MANY * i, MANY, MPI_BYTE, MPI_ANY_SOURCE, COMPLETION + form, WORLD,
                      &requests[i]);
    }
    for (int done = 0; done < MANY;)
        done += complete(form, requests, done, statuses);
}

static void nobody(void)
{
    MPI_Message message;
    MPI_Send(out, ROOM, MPI_BYTE, MPI_PROC_NULL, 0, WORLD);
    receive(MPI_PROC_NULL, 0);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 1, MPI_BYTE, &message, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    static MPI_Status statuses[MANY];
    start(level_of(argc, argv));
    modes();
    exchange();
    wildcards();
    derived();
    matched();
    persistent();
    cancelled();
    freed(FREED, 0);
    tiny();
    for (int form = 0; form < 9; form++) {
        completion(form, statuses);
        completion(form, MPI_STATUSES_IGNORE);
    }
    nobody();
    freed(FREED_WILDCARD, MPI_ANY_SOURCE);
    MPI_Barrier(WORLD);
    return MPI_Finalize();
}
