/* Threads that share a sum under a PAPI lock, and each keep a pointer of their own. */
#include <pthread.h>

#include "must.h"

enum { THREADS = 4, ADDITIONS = 20000 };

static long sum, own_pointers;
static pthread_barrier_t barrier;

static unsigned long identify(void)
{
    return (unsigned long)pthread_self();
}

static void *work(void *number)
{
    MUST(PAPI_register_thread());
    MUST(PAPI_set_thr_specific(PAPI_USR1_TLS, number));
    for (int i = 0; i < ADDITIONS; i++) {
        MUST(PAPI_lock(PAPI_USR2_LOCK));
        sum++;
        MUST(PAPI_unlock(PAPI_USR2_LOCK));
    }
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);

    void *first, *second;
    MUST(PAPI_get_thr_specific(PAPI_USR1_TLS, &first));
    MUST(PAPI_get_thr_specific(PAPI_USR2_TLS, &second));
    MUST(PAPI_lock(PAPI_USR1_LOCK));
    own_pointers += first == number && !second;
    MUST(PAPI_unlock(PAPI_USR1_LOCK));
    MUST(PAPI_unregister_thread());
    return NULL;
}

static int sum_of_all_slots(void)
{
    PAPI_thread_id_t ids[2 * THREADS];
    void *pointers[2 * THREADS];
    PAPI_all_thr_spec_t all = {2 * THREADS, ids, pointers};
    MUST(PAPI_get_thr_specific(PAPI_USR1_TLS | PAPI_TLS_ALL_THREADS, (void **)&all));
    int total = 0;
    for (int i = 0; i < all.num; i++)
        total += pointers[i] ? *(int *)pointers[i] : 0;
    return total;
}

int main(void)
{
    static int numbers[THREADS] = {1, 10, 100, 1000};
    pthread_t threads[THREADS];
    SHOW("before_init", PAPI_set_thr_specific(PAPI_USR1_TLS, NULL));
    MUST(PAPI_library_init(PAPI_VER_CURRENT));
    MUST(PAPI_thread_init(identify));
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, &numbers[i]);
    pthread_barrier_wait(&barrier);
    SHOW("all_slots", sum_of_all_slots());
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    SHOW("sum", sum);
    SHOW("own_pointers", own_pointers);
    SHOW("bad_lock", PAPI_lock(PAPI_NUM_LOCK));
    SHOW("bad_slot", PAPI_set_thr_specific(-1, NULL));
    SHOW("null_result", PAPI_get_thr_specific(PAPI_USR1_TLS, NULL));
    SHOW("null_memory", PAPI_get_dmem_info(NULL));
    return 0;
}
