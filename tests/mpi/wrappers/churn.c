/* One rank makes and frees handles without end, and reports how its heap grew once it was warm. */
#include <malloc.h>
#include <pthread.h>

#include "common.h"

enum { ROUNDS = 2000, HANDED_OVER = 64 };

static MPI_Request handed_over[HANDED_OVER];

static void make_and_free(int round)
{
    MPI_Comm copy, made;
    MPI_Group group;
    MPI_Datatype type;
    MPI_Request requests[3];
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_group(copy, &group);
    MPI_Comm_create_group(copy, group, round, &made);
    MPI_Type_contiguous(1 + round % 100, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Recv_init(in, 1, type, MPI_ANY_SOURCE, 0, made, &requests[0]);
    MPI_Start(&requests[0]);
    MPI_Issend(out, 1, type, 0, 0, made, &requests[1]);
    MPI_Ibarrier(made, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Type_free(&type);
    MPI_Group_free(&group);
    MPI_Comm_free(&made);
    MPI_Comm_free(&copy);
}

static void *post(void *unused)
{
    for (int i = 0; i < HANDED_OVER; i += 2) {
        MPI_Irecv(in + i, 1, MPI_BYTE, 0, 0, WORLD, &handed_over[i]);
        MPI_Issend(out, 1, MPI_BYTE, 0, 0, WORLD, &handed_over[i + 1]);
    }
    return unused;
}

static long heap_after_rounds(void)
{
    for (int round = 0; round < ROUNDS; round++)
        make_and_free(round);
    for (int round = 0; round < ROUNDS / 20; round++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, post, NULL) == 0);
        pthread_join(thread, NULL);
        MPI_Waitall(HANDED_OVER, handed_over, MPI_STATUSES_IGNORE);
    }
    struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

int main(void)
{
    start(MPI_THREAD_MULTIPLE);
    long warm = heap_after_rounds();
    long growth = heap_after_rounds() - warm;
    fprintf(report(), "%ld\n", growth);
    return MPI_Finalize();
}
