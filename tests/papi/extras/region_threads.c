/* Threads that make regions all at once; one is still at it when the process exits. */
#include <pthread.h>

#include "must.h"

enum { THREADS = 4, PASSES = 200 };

static void *make_regions(void *forever)
{
    for (int i = 0; forever || i < PASSES; i++) {
        MUST(PAPI_hl_region_begin(forever ? "late" : "pass"));
        MUST(PAPI_hl_region_end(forever ? "late" : "pass"));
        if (forever)
            usleep(100);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS], late;
    pthread_create(&late, NULL, make_regions, &late);
    pthread_detach(late);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, make_regions, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
