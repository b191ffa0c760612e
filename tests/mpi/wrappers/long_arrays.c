/* One rank receives from itself through long arrays of requests, which it changes between calls in
 * each of the ways that programs do. A scene's messages have 0, 1, 2, ... bytes, and its own tag.
 */
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "common.h"

enum { REFILLED = 1, COMPACTED, TWO_ARRAYS, PERSISTENT, MIXED, HANDED_OVER };
enum { COUNT = 150, MESSAGES = 3 * COUNT, THREADS = 4, ROUNDS = 20 };

static MPI_Request requests[COUNT], others[COUNT];
static char buffers[THREADS][COUNT][MESSAGES];

static void post(int tag, MPI_Request *array, int index)
{
    MPI_Irecv(buffers[array == others][index], MESSAGES, MPI_BYTE, MPI_ANY_SOURCE, tag, WORLD,
              &array[index]);
}

static int deliver(int tag, int bytes, MPI_Request *array, int count)
{
    int index, flag = 0;
    MPI_Send(out, bytes, MPI_BYTE, 0, tag, WORLD);
    if (bytes % 3 == 0)
        MPI_Waitany(count, array, &index, MPI_STATUS_IGNORE);
    while (bytes % 3 == 1 && !flag)
        MPI_Testany(count, array, &index, &flag, MPI_STATUS_IGNORE);
    while (bytes % 3 == 2 && !flag)
        MPI_Testsome(count, array, &flag, &index, MPI_STATUSES_IGNORE);
    return index;
}

static void post_all(int tag)
{
    for (int i = 0; i < COUNT; i++)
        post(tag, requests, i);
}

static void refilled(void)
{
    post_all(REFILLED);
    for (int i = 0; i < MESSAGES; i++) {
        int index = deliver(REFILLED, i, requests, COUNT);
        if (i + COUNT < MESSAGES)
            post(REFILLED, requests, index);
    }
}

static void compacted(void)
{
    post_all(COMPACTED);
    for (int i = 0, left = COUNT; left; i++) {
        int index = deliver(COMPACTED, i, requests, left--);
        if (i % 2)
            requests[index] = requests[left];
        else
            memmove(&requests[index], &requests[index + 1], (left - index) * sizeof(MPI_Request));
    }
}

static void two_arrays(void)
{
    for (int i = 0; i < 2 * COUNT; i++)
        post(TWO_ARRAYS, i % 2 ? others : requests, i / 2);
    for (int i = 0; i < 2 * COUNT; i++)
        deliver(TWO_ARRAYS, i, i % 2 ? others : requests, COUNT);
}

static void persistent(void)
{
    for (int i = 0; i < COUNT; i++)
        MPI_Recv_init(buffers[0][i], MESSAGES, MPI_BYTE, 0, PERSISTENT, WORLD, &requests[i]);
    for (int i = 0; i < COUNT; i++)
        MPI_Start(&requests[i]);
    for (int i = 0; i < MESSAGES; i++) {
        int index = deliver(PERSISTENT, i, requests, COUNT);
        if (i + COUNT < MESSAGES)
            MPI_Start(&requests[index]);
    }
    for (int i = 0; i < COUNT; i++)
        MPI_Request_free(&requests[i]);
}

/* Every other request ends in a call of its own, and its handle comes back at the same place. */
static void mixed(void)
{
    post_all(MIXED);
    for (int i = 0; i < MESSAGES; i++) {
        if (i % 2)
            deliver(MIXED, i, requests, COUNT);
        else
            MPI_Send(out, i, MPI_BYTE, 0, MIXED, WORLD);
        for (int flag = i % 4; !flag;)
            MPI_Test(&requests[i % COUNT], &flag, MPI_STATUS_IGNORE);
        MPI_Wait(&requests[i % COUNT], MPI_STATUS_IGNORE);
        if (i + COUNT < MESSAGES)
            post(MIXED, requests, i % COUNT);
    }
}

static MPI_Request shared[2][THREADS][COUNT];
static pthread_barrier_t between_rounds;

/* Each completes what its neighbour posted a round ago, and posts meanwhile: so the handles that
 * one thread's call frees go to another at once. */
static void *hand_over(void *argument)
{
    static char space[2][THREADS][COUNT][COUNT];
    int own = (int)(long)argument, other = (own + 1) % THREADS;
    for (int round = 0; round <= ROUNDS; round++) {
        for (int i = 0; i < COUNT; i++) {
            if (round)
                deliver(HANDED_OVER + other, i, shared[(round - 1) % 2][other], COUNT);
            if (round < ROUNDS)
                MPI_Irecv(space[round % 2][own][i], COUNT, MPI_BYTE, 0, HANDED_OVER + own, WORLD,
                          &shared[round % 2][own][i]);
        }
        pthread_barrier_wait(&between_rounds);
    }
    return NULL;
}

static void handed_over(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&between_rounds, NULL, THREADS);
    for (long i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, hand_over, (void *)i) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* Ends the process inside a wait for the last 70 of the array, whose tags are their places. */
static void hang(int is_persistent)
{
    for (int i = 0; i < COUNT; i++)
        (is_persistent ? MPI_Recv_init : MPI_Irecv)(buffers[0][i], MESSAGES, MPI_BYTE, 0, i, WORLD,
                                                    &requests[i]);
    if (is_persistent)
        MPI_Startall(COUNT, requests);
    for (int i = 0; i < COUNT - 70; i++)
        deliver(i, 0, requests, COUNT);
    ualarm(300000, 0);
    MPI_Waitany(COUNT, requests, (int[1]){0}, MPI_STATUS_IGNORE);
}

static void ignore(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
}

int main(int argc, char **argv)
{
    MPI_Errhandler handler;
    start(level_of(argc, argv));
    if (strstr(argv[1], "handler"))
        MPI_Comm_create_errhandler(ignore, &handler);
    if (argc > 2)
        hang(strcmp(argv[2], "persistent") == 0);
    refilled();
    compacted();
    two_arrays();
    mixed();
    if (level_of(argc, argv) == MPI_THREAD_MULTIPLE)
        handed_over();
    persistent();
    return MPI_Finalize();
}
