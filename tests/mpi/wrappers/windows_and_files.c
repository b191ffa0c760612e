/* Two ranks, in reverse order, use each other's window and one file. */
#include "common.h"

static void window(MPI_Comm reversed)
{
    MPI_Win win;
    MPI_Request requests[4];
    int *base, *values = (int *)out, *results = (int *)in, other = rank;
    MPI_Win_allocate(1024, sizeof(int), MPI_INFO_NULL, reversed, &base, &win);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    MPI_Put(values, 1, MPI_INT, other, 0, 1, MPI_INT, win);
    MPI_Put(values, 9, MPI_INT, MPI_PROC_NULL, 0, 9, MPI_INT, win);
    MPI_Get(results, 2, MPI_INT, other, 10, 2, MPI_INT, win);
    MPI_Accumulate(values, 3, MPI_INT, other, 20, 3, MPI_INT, MPI_SUM, win);
    MPI_Win_fence(0, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);

    MPI_Win_lock_all(0, win);
    MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, results, 4, MPI_INT, other, 30, 4, MPI_INT,
                       MPI_NO_OP, win);
    MPI_Fetch_and_op(values, results + 10, MPI_INT, other, 40, MPI_SUM, win);
    MPI_Compare_and_swap(values, values + 1, results + 11, MPI_INT, other, 50, win);
    MPI_Rput(values, 5, MPI_INT, other, 60, 5, MPI_INT, win, &requests[0]);
    MPI_Rget(results + 20, 6, MPI_INT, other, 70, 6, MPI_INT, win, &requests[1]);
    MPI_Raccumulate(values, 7, MPI_INT, other, 80, 7, MPI_INT, MPI_SUM, win, &requests[2]);
    MPI_Rget_accumulate(values, 8, MPI_INT, results + 30, 8, MPI_INT, other, 90, 8, MPI_INT,
                        MPI_SUM, win, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    MPI_Win_flush_local_all(win);
    MPI_Win_flush_all(win);
    MPI_Win_unlock_all(win);

    MPI_Win_lock(rank ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, other, 0, win);
    MPI_Win_flush_local(other, win);
    MPI_Win_flush(other, win);
    MPI_Win_unlock(other, win);
    MPI_Win_free(&win);
}

#define IGNORE MPI_STATUS_IGNORE

/* Each call moves as many ints as its place in the list. */
#define EVERY_ACCESS(verb, buffer)                                                                 \
    do {                                                                                           \
        MPI_Request request;                                                                       \
        MPI_File_seek(file, at, MPI_SEEK_SET);                                                     \
        MPI_File_seek_shared(file, 0, MPI_SEEK_SET);                                               \
        MPI_File_##verb(file, buffer, 1, MPI_INT, IGNORE);                                         \
        MPI_File_##verb##_at(file, at, buffer, 2, MPI_INT, IGNORE);                                \
        MPI_File_##verb##_all(file, buffer, 3, MPI_INT, IGNORE);                                   \
        MPI_File_##verb##_at_all(file, at, buffer, 4, MPI_INT, IGNORE);                            \
        MPI_File_##verb##_shared(file, buffer, 5, MPI_INT, IGNORE);                                \
        MPI_File_##verb##_ordered(file, buffer, 6, MPI_INT, IGNORE);                               \
        MPI_File_i##verb(file, buffer, 7, MPI_INT, &request);                                      \
        MPI_Wait(&request, IGNORE);                                                                \
        MPI_File_i##verb##_at(file, at, buffer, 8, MPI_INT, &request);                             \
        MPI_Wait(&request, IGNORE);                                                                \
        MPI_File_i##verb##_all(file, buffer, 9, MPI_INT, &request);                                \
        MPI_Wait(&request, IGNORE);                                                                \
        MPI_File_i##verb##_at_all(file, at, buffer, 10, MPI_INT, &request);                        \
        MPI_Wait(&request, IGNORE);                                                                \
        MPI_File_i##verb##_shared(file, buffer, 11, MPI_INT, &request);                            \
        MPI_Wait(&request, IGNORE);                                                                \
        MPI_File_##verb##_all_begin(file, buffer, 12, MPI_INT);                                    \
        MPI_File_##verb##_all_end(file, buffer, IGNORE);                                           \
        MPI_File_##verb##_at_all_begin(file, at, buffer, 13, MPI_INT);                             \
        MPI_File_##verb##_at_all_end(file, buffer, IGNORE);                                        \
        MPI_File_##verb##_ordered_begin(file, buffer, 14, MPI_INT);                                \
        MPI_File_##verb##_ordered_end(file, buffer, IGNORE);                                       \
    } while (0)

static void files(MPI_Comm reversed)
{
    MPI_File file;
    MPI_Offset at = 1024 * (rank + 1);
    CHECK(MPI_File_open(reversed, "absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file) != MPI_SUCCESS);
    CHECK(MPI_File_open(reversed, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file) ==
          MPI_SUCCESS);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    MPI_File_set_size(file, 4096);
    EVERY_ACCESS(write, out);
    MPI_File_sync(file);
    EVERY_ACCESS(read, in);
    MPI_File_read_at(file, 4096 - 100, in, 1000, MPI_BYTE, IGNORE);
    MPI_File_close(&file);
}

int main(void)
{
    MPI_Comm reversed;
    start(MPI_THREAD_SINGLE);
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    window(reversed);
    files(reversed);
    return MPI_Finalize();
}
