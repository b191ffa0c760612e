/* Four ranks make a communicator in every way that MPI has, and use them all at once. Each message
 * carries its sender's world rank, and the receiver reports it. */
#include "common.h"

enum { MOST = 48, TAG = 7 };

static MPI_Comm comms[MOST];
static int count;

static MPI_Comm *next(void)
{
    CHECK(count < MOST);
    return &comms[count++];
}

static MPI_Group group_of(int members, const int *ranks)
{
    MPI_Group world, group;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, members, ranks, &group);
    MPI_Group_free(&world);
    return group;
}

static void make_from_groups(void)
{
    MPI_Group shuffled = group_of(4, (int[]){2, 0, 3, 1}), some = group_of(3, (int[]){3, 0, 1});
    MPI_Comm_create(WORLD, shuffled, next());
    MPI_Comm_create(WORLD, some, next());
    for (int i = 0; i < 3; i++) {
        MPI_Comm *made = next();
        *made = MPI_COMM_NULL;
        if (rank != 2)
            MPI_Comm_create_group(WORLD, some, i / 2, made);
    }
    MPI_Group_free(&shuffled);
    MPI_Group_free(&some);
}

static void make_intercommunicators(void)
{
    MPI_Comm *side = next(), *inter = next();
    int is_low = rank == 0;
    MPI_Comm_split(WORLD, is_low, -rank, side);
    MPI_Intercomm_create(*side, 0, WORLD, is_low ? 3 : 0, 1, inter);
    MPI_Intercomm_create(*side, 0, WORLD, is_low ? 3 : 0, 1, next());
    MPI_Comm_dup(*inter, next());
    MPI_Comm_split(*inter, rank == 2 ? MPI_UNDEFINED : 0, rank, next());
    MPI_Intercomm_merge(*inter, is_low, next());
}

static void make_topologies(void)
{
    MPI_Comm *grid = next();
    int after = (rank + 1) % 4, before = (rank + 3) % 4, one = 1;
    MPI_Cart_create(WORLD, 2, (int[]){2, 2}, (int[]){0, 0}, 0, grid);
    MPI_Cart_sub(*grid, (int[]){1, 0}, next());
    MPI_Graph_create(WORLD, 2, (int[]){1, 2}, (int[]){1, 0}, 0, next());
    MPI_Dist_graph_create(WORLD, 1, &rank, &one, &after, &one, MPI_INFO_NULL, 0, next());
    MPI_Dist_graph_create_adjacent(WORLD, 1, &before, &one, 1, &after, &one, MPI_INFO_NULL, 0,
                                   next());
}

static void make_all(void)
{
    MPI_Request request;
    MPI_Comm_dup(WORLD, next());
    MPI_Comm_set_name(comms[0], "ocean, \"deep\"");
    MPI_Comm_dup(WORLD, next());
    MPI_Comm_dup(MPI_COMM_SELF, next());
    MPI_Comm_dup_with_info(comms[0], MPI_INFO_NULL, next());
    MPI_Comm_idup(WORLD, next(), &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_split(WORLD, rank % 2, -rank, next());
    MPI_Comm_split(WORLD, rank == 1 ? MPI_UNDEFINED : 0, 0, next());
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, next());
#if MPI_VERSION >= 4
    MPI_Comm_idup_with_info(WORLD, MPI_INFO_NULL, next(), &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
#endif
    make_from_groups();
    make_intercommunicators();
    make_topologies();
}

static int peers_of(MPI_Comm comm)
{
    int inter, peers = 0;
    if (comm != MPI_COMM_NULL) {
        MPI_Comm_test_inter(comm, &inter);
        (inter ? MPI_Comm_remote_size : MPI_Comm_size)(comm, &peers);
    }
    return peers;
}

/* Receives are posted in the opposite order to the sends, and end after their communicator. A
 * message's size tells its communicator. */
static void use_and_free_all(int first_length)
{
    static int sent[2 * MOST], received[4 * MOST][2 * MOST];
    static MPI_Request requests[8 * MOST];
    static MPI_Status statuses[8 * MOST];
    int receives = 0;
    sent[0] = rank;
    for (int i = count - 1; i >= 0; i--)
        for (int peer = peers_of(comms[i]); peer > 0; peer--, receives++)
            MPI_Irecv(received[receives], 2 * MOST, MPI_INT, MPI_ANY_SOURCE, TAG, comms[i],
                      &requests[receives]);
    int posted = receives;
    for (int i = 0; i < count; i++)
        for (int peer = peers_of(comms[i]) - 1; peer >= 0; peer--)
            MPI_Isend(sent, first_length + i, MPI_INT, peer, TAG, comms[i], &requests[posted++]);
    /* Open MPI drops a message that arrives after its communicator has been freed. */
    for (int i = 0; i < posted; i++)
        for (int over = 0; !over;)
            PMPI_Request_get_status(requests[i], &over, MPI_STATUS_IGNORE);
    for (; count > 0; count--)
        if (comms[count - 1] != MPI_COMM_NULL)
            MPI_Comm_free(&comms[count - 1]);
    MPI_Waitall(posted, requests, statuses);
    for (int i = 0, bytes; i < receives; i++) {
        MPI_Get_count(&statuses[i], MPI_BYTE, &bytes);
        fprintf(report(), "%d %d %d\n", received[i][0], rank, bytes);
    }
}

int main(void)
{
    start(MPI_THREAD_SINGLE);
    make_all();
    use_and_free_all(1);
    /* The same handles again, for other groups. */
    MPI_Comm_split(WORLD, rank / 2, -rank, next());
    MPI_Comm_split(WORLD, 0, -rank, next());
    use_and_free_all(MOST);
    return MPI_Finalize();
}
