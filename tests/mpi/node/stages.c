/* Rank 0 takes a stand-in machine through its stages, each from inside a call of MPI_Reduce_local.
 *
 *   stages          goes straight through
 *   stages linger   stays in each stage, calling MPI, until the stand-in command has run twice
 *   stages threads  has two more threads call MPI until the last stage but one
 *   stages hang     never ends, once it has made the file "hanging" */
#include <mpi.h>
#include <pthread.h>

#include "support/stages.h"

static void move_on(void *stage, void *unused, int *count, MPI_Datatype *type)
{
    (void)unused, (void)count, (void)type;
    enter_stage(*(int *)stage);
}

static void linger(void)
{
    long until = commands_run() + 2;
    for (int goes_on = 1; goes_on; usleep(2000)) {
        goes_on = commands_run() < until;
        MPI_Allreduce(MPI_IN_PLACE, &goes_on, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    }
}

static void *call_mpi(void *unused)
{
    for (int i = 0, size; i < 100; i++)
        MPI_Comm_size(MPI_COMM_WORLD, &size);
    return unused;
}

/* A thread that loses its core during a reading keeps the others from taking one, for any number of
 * stages. Once the threads are gone and a reading is due, the barrier is sure to bring one. */
static void read_without(const pthread_t *threads, int count)
{
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    usleep(2000);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    int rank, level, unused = 0, thread_count = strcmp(mode, "threads") ? 0 : 2;
    pthread_t threads[2];
    MPI_Op step;
    watch_children();
    MPI_Init_thread(&argc, &argv, thread_count ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    for (int i = 0; i < thread_count; i++)
        pthread_create(&threads[i], NULL, call_mpi, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Op_create(move_on, 1, &step);
    for (int stage = 1; stage_exists(stage); stage++) {
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0)
            MPI_Reduce_local(&stage, &unused, 1, MPI_INT, step);
        MPI_Barrier(MPI_COMM_WORLD);
        if (!strcmp(mode, "linger"))
            linger();
        if (thread_count && !stage_exists(stage + 2) && stage_exists(stage + 1))
            read_without(threads, thread_count);
    }
    if (!strcmp(mode, "hang") && mkdir("hanging", S_IRWXU) == 0)
        pause();
    MPI_Finalize();
    return saw_a_child() ? 3 : 0;
}
