/* thread_counts pages|churn|crowd: threads that never call MPI, and what is counted for them. */
#include <dirent.h>
#include <fcntl.h>
#include <malloc.h>
#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { CHURN = 10000, CROWD = 200, DESCRIPTORS = 256 };

static pthread_barrier_t gate;

static void touch(const char *who, long pages)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = (size_t)(pages + 1) * page;
    volatile char *memory =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, bytes, MADV_NOHUGEPAGE);
    for (long i = 0; i < pages; i++)
        memory[i * page] = 1;
    printf("%s %d\n", who, gettid());
}

static void *early(void *unused)
{
    pthread_barrier_wait(&gate);
    touch("early", 3000);
    return unused;
}

static void *caller(void *pages)
{
    MPI_Barrier(MPI_COMM_SELF);
    touch(pages ? "caller" : "sibling", (long)pages);
    MPI_Barrier(MPI_COMM_SELF);
    return NULL;
}

static void *brief(void *calls)
{
    if (calls)
        MPI_Wtick();
    return NULL;
}

static void *waits_twice(void *unused)
{
    pthread_barrier_wait(&gate);
    pthread_barrier_wait(&gate);
    return unused;
}

static void run(void *(*body)(void *), long argument)
{
    pthread_t thread;
    pthread_create(&thread, NULL, body, (void *)argument);
    pthread_join(thread, NULL);
}

static int count_descriptors(void)
{
    DIR *directory = opendir("/proc/self/fd");
    int count = 0;
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

static void churn(void)
{
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < (round ? CHURN : 10); i++)
            run(brief, i % 2);
        printf("%d %zu\n", count_descriptors(), mallinfo2().uordblks);
    }
}

static void crowd(void)
{
    pthread_t threads[CROWD];
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, DESCRIPTORS});
    pthread_barrier_init(&gate, NULL, CROWD + 1);
    for (int i = 0; i < CROWD; i++)
        pthread_create(&threads[i], NULL, waits_twice, NULL);
    pthread_barrier_wait(&gate);
    printf("%d\n", DESCRIPTORS - count_descriptors());
    pthread_barrier_wait(&gate);
    for (int i = 0; i < CROWD; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    int level, pages = !strcmp(argv[1], "pages");
    pthread_t before_init;
    pthread_barrier_init(&gate, NULL, 2);
    if (pages)
        pthread_create(&before_init, NULL, early, NULL);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    if (pages) {
        pthread_barrier_wait(&gate);
        pthread_join(before_init, NULL);
        run(caller, 5000);
        run(caller, 0);
#pragma omp parallel num_threads(2)
        touch(omp_get_thread_num() ? "openmp" : "main", omp_get_thread_num() ? 7000 : 0);
    } else if (!strcmp(argv[1], "churn")) {
        churn();
    } else {
        crowd();
    }
    MPI_Finalize();
    return 0;
}
