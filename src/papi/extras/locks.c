/* The two locks that PAPI lends to the program. */
#include <papi.h>
#include <pthread.h>

static pthread_mutex_t locks[PAPI_NUM_LOCK] = {PTHREAD_MUTEX_INITIALIZER,
                                               PTHREAD_MUTEX_INITIALIZER};

int PAPI_lock(int lock)
{
    if (lock < 0 || lock >= PAPI_NUM_LOCK)
        return PAPI_EINVAL;
    pthread_mutex_lock(&locks[lock]);
    return PAPI_OK;
}

int PAPI_unlock(int lock)
{
    if (lock < 0 || lock >= PAPI_NUM_LOCK)
        return PAPI_EINVAL;
    pthread_mutex_unlock(&locks[lock]);
    return PAPI_OK;
}
