/* Sixteen threads of one rank send to themselves, and each completes the requests of the one before
 * it. Meanwhile they make and free communicators and datatypes, so handles change hands. */
#include <pthread.h>
#include <semaphore.h>

#include "common.h"

enum { THREADS = 16, ROUNDS = 200, BATCH = 4, LONGEST = 64 };

typedef struct {
    int number;
    MPI_Comm comm;
    sem_t posted, completed;
    MPI_Request requests[2 * BATCH];
    char received[BATCH][LONGEST];
} worker;

static worker workers[THREADS];

static void post(worker *own, int round)
{
    MPI_Datatype type;
    MPI_Type_contiguous(1 + (own->number + round) % (LONGEST / BATCH), MPI_BYTE, &type);
    MPI_Type_commit(&type);
    for (int i = 0; i < BATCH; i++) {
        MPI_Irecv(own->received[i], LONGEST, MPI_BYTE, MPI_ANY_SOURCE, own->number, WORLD,
                  &own->requests[i]);
        MPI_Issend(out, i + 1, type, 0, own->number, WORLD, &own->requests[BATCH + i]);
    }
    MPI_Type_free(&type);
}

static void complete(worker *other, int round)
{
    int index, flag;
    if (round % 2)
        MPI_Testany(2 * BATCH, other->requests, &index, &flag, MPI_STATUS_IGNORE);
    else
        MPI_Waitany(2 * BATCH, other->requests, &index, MPI_STATUS_IGNORE);
    MPI_Waitall(2 * BATCH, other->requests, MPI_STATUSES_IGNORE);
}

static void *work(void *argument)
{
    worker *own = argument, *other = &workers[(own->number + 1) % THREADS];
    for (int round = 0; round < ROUNDS; round++) {
        post(own, round);
        sem_post(&own->posted);
        sem_wait(&other->posted);
        complete(other, round);
        sem_post(&other->completed);
        sem_wait(&own->completed);
        if (round % 20 == 0) {
            MPI_Comm copy;
            MPI_Comm_split(own->comm, 0, 0, &copy);
            MPI_Barrier(copy);
            MPI_Comm_free(&copy);
        }
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    start(MPI_THREAD_MULTIPLE);
    for (int i = 0; i < THREADS; i++) {
        workers[i].number = i;
        MPI_Comm_dup(WORLD, &workers[i].comm);
        sem_init(&workers[i].posted, 0, 0);
        sem_init(&workers[i].completed, 0, 0);
    }
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, work, &workers[i]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return MPI_Finalize();
}
