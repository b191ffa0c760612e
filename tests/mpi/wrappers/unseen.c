/* Two ranks do things that are not recorded: paused, in callbacks, and through PMPI. Rank 0 sends
 * messages of 1, 2, 3... bytes under each tag. */
#include "common.h"

enum { PAUSED_SENDER = 1, PAUSED_RECEIVER, ACROSS, CALLBACK, BEHIND };

static void move(int bytes, int source, int tag, MPI_Comm comm)
{
    if (rank == 0)
        MPI_Send(out, bytes, MPI_BYTE, 1, tag, comm);
    else
        MPI_Recv(in, ROOM, MPI_BYTE, source, tag, comm, MPI_STATUS_IGNORE);
}

static void control(int who, int level)
{
    if (rank == who)
        MPI_Pcontrol(level);
}

/* Messages 2 to 4 fall in the pause, and so does the making of the communicator of the last. */
static void pause_one_rank(int who, int tag)
{
    MPI_Comm made;
    move(1, 0, tag, WORLD);
    control(who, 0);
    move(2, 0, tag, WORLD);
    move(3, MPI_ANY_SOURCE, tag, WORLD);
    MPI_Barrier(WORLD);
    MPI_Comm_dup(WORLD, &made);
    move(4, 0, tag, WORLD);
    control(who, 1);
    move(5, 0, tag, WORLD);
    move(6, 0, tag, made);
    MPI_Barrier(made);
}

/* A receive is posted before the pause and ends in it, and another the other way round. */
static void across_a_pause(void)
{
    MPI_Request requests[2];
    if (rank == 1) {
        MPI_Irecv(in, 16, MPI_BYTE, MPI_ANY_SOURCE, ACROSS, WORLD, &requests[0]);
        MPI_Pcontrol(0);
        MPI_Irecv(in + 16, 16, MPI_BYTE, MPI_ANY_SOURCE, ACROSS, WORLD, &requests[1]);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        MPI_Pcontrol(1);
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    } else {
        move(1, 0, ACROSS, WORLD);
        move(2, 0, ACROSS, WORLD);
    }
    move(3, 0, ACROSS, WORLD);
}

static MPI_Comm inner, made_inside;
static MPI_Datatype inner_type;
static MPI_Request inner_request;

/* As a library cleans up when the communicator that it was given goes. */
static int clean_up(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    if (rank == 1) {
        MPI_Wait(&inner_request, MPI_STATUS_IGNORE);
        move(2, 0, CALLBACK, WORLD);
    }
    MPI_Comm_free(&inner);
    MPI_Type_free(&inner_type);
    MPI_Comm_split(WORLD, 0, -rank, &made_inside);
    return MPI_SUCCESS;
}

static void in_a_callback(void)
{
    MPI_Comm outer;
    int key;
    MPI_Comm_dup(WORLD, &outer);
    MPI_Comm_dup(WORLD, &inner);
    MPI_Type_contiguous(100, MPI_BYTE, &inner_type);
    MPI_Type_commit(&inner_type);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, clean_up, &key, NULL);
    MPI_Comm_set_attr(outer, key, NULL);
    if (rank == 1)
        MPI_Irecv(in + 16, 16, MPI_BYTE, 0, CALLBACK, WORLD, &inner_request);
    for (int bytes = 1; rank == 0 && bytes <= 2; bytes++)
        move(bytes, 0, CALLBACK, WORLD);
    MPI_Comm_free(&outer);
    move(3, 0, CALLBACK, WORLD);

    /* This type has the freed one's handle, and nothing but that says so. */
    PMPI_Type_contiguous(4, MPI_BYTE, &inner_type);
    PMPI_Type_commit(&inner_type);
    if (rank == 0)
        MPI_Send(out, 1, inner_type, 0, CALLBACK, made_inside);
    else
        MPI_Recv(in, 1, inner_type, 1, CALLBACK, made_inside, MPI_STATUS_IGNORE);
}

static void behind_the_wrapper(void)
{
    MPI_Comm comm;
    PMPI_Comm_dup(WORLD, &comm);
    move(1, MPI_ANY_SOURCE, BEHIND, comm);
    MPI_Comm_free(&comm);
}

int main(void)
{
    start(MPI_THREAD_SINGLE);
    MPI_Pcontrol(2);
    pause_one_rank(0, PAUSED_SENDER);
    pause_one_rank(1, PAUSED_RECEIVER);
    across_a_pause();
    in_a_callback();
    behind_the_wrapper();
    MPI_Barrier(WORLD);
    return MPI_Finalize();
}
