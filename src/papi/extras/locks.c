/* The two locks that PAPI lends to the program. */
#include <papi.h>
#include <pthread.h>

#include "papi/errors.h"

static pthread_mutex_t locks[PAPI_NUM_LOCK] = {PTHREAD_MUTEX_INITIALIZER,
                                               PTHREAD_MUTEX_INITIALIZER};

int PAPI_lock(int lock)
{
    if (lock < 0 || lock >= PAPI_NUM_LOCK)
        return mt_papi_refuse(PAPI_EINVAL, "there is no lock %d", lock);
    pthread_mutex_lock(&locks[lock]);
    return PAPI_OK;
}

int PAPI_unlock(int lock)
{
    if (lock < 0 || lock >= PAPI_NUM_LOCK)
        return mt_papi_refuse(PAPI_EINVAL, "there is no lock %d", lock);
    pthread_mutex_unlock(&locks[lock]);
    return PAPI_OK;
}
